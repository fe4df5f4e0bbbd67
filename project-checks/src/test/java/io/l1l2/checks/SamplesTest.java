package io.l1l2.checks;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SamplesTest {
  @AutoClose private static final SampleCompiler COMPILER = new SampleCompiler();

  @Test
  void everyJavaBlockCompiles() throws IOException {
    List<Page> pages = Page.all();
    assertThat(pages).flatMap(SampleCompiler::javaBlocks).isNotEmpty();
    assertThat(COMPILER.errors(pages))
        .as("Declare what a reader takes as given in project-checks/src/test/resources/given")
        .isEmpty();
  }

  @Test
  void aNewPageIsCompiledAndItsErrorsNameTheirLines() throws IOException {
    String markdown =
        """
        ```java
        cache.get("fine");
        cache.noSuchMethod();
        ```

        ```java
        public int member() { return "text"; }
        ```

        ```java
        import java.util.List;
        public class Whole { TieredCaches notImported; }
        ```
        """;
    assertThat(placesOfErrors(markdown))
        .containsExactlyInAnyOrder("docs/new.md:3", "docs/new.md:7", "docs/new.md:12");
  }

  @Test
  void aSyntaxErrorNamesItsLine() throws IOException {
    assertThat(placesOfErrors("```java\ncache.clear();\ncache.clear()\n```\n"))
        .containsExactly("docs/new.md:3");
  }

  private static List<String> placesOfErrors(String markdown) throws IOException {
    return COMPILER.errors(List.of(Page.of(Page.ROOT.resolve("docs/new.md"), markdown))).stream()
        .map(error -> error.substring(0, error.indexOf(": ")))
        .toList();
  }
}
