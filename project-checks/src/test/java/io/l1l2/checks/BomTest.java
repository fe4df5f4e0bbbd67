package io.l1l2.checks;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class BomTest {
  private static final Pattern DEPENDENCY =
      Pattern.compile("<dependency>\\s*<groupId>(.*)</groupId>\\s*<artifactId>(.*)</artifactId>");

  @Test
  void listsExactlyTheShippedModules() throws IOException {
    String bom = Files.readString(Page.ROOT.resolve("l1l2-bom/pom.xml"));
    assertThat(DEPENDENCY.matcher(bom).results().map(it -> it.group(1) + ":" + it.group(2)))
        .containsExactlyInAnyOrderElementsOf(
            ShippedModules.folders().stream().map(it -> "io.l1l2:" + it.getFileName()).toList());
  }
}
