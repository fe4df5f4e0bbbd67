package io.l1l2.checks;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.commonmark.ext.gfm.tables.TableBlock;
import org.commonmark.ext.heading.anchor.IdGenerator;
import org.commonmark.node.Code;
import org.commonmark.node.Heading;
import org.commonmark.node.Image;
import org.commonmark.node.Link;
import org.commonmark.node.Node;
import org.commonmark.node.Text;
import org.junit.jupiter.api.Test;

class LinksTest {
  @Test
  void relativeLinksAndAnchorsResolve() throws IOException {
    assertThat(Page.all().stream().flatMap(LinksTest::broken)).isEmpty();
  }

  @Test
  void theReadmeTableLinksEveryPage() throws IOException {
    Page readme = Page.read(Page.ROOT.resolve("README.md"));
    List<Path> linked =
        readme
            .nodes(TableBlock.class)
            .flatMap(table -> references(readme, table))
            .map(Reference::file)
            .toList();
    List<Page> docs = Page.all().stream().filter(page -> page.name().startsWith("docs/")).toList();

    assertThat(docs).isNotEmpty();
    assertThat(docs.stream().filter(page -> !linked.contains(page.file())).map(Page::name))
        .as("Pages missing from the README's table")
        .isEmpty();
  }

  @Test
  void brokenLinksNameTheirLines() {
    String markdown =
        """
        # The `get` method, at last
        [fine](#the-get-method-at-last) [fine](../README.md#l1l2) [outside](https://example.com/x)
        [no file](absent.md)
        [no anchor](../README.md#absent)
        ![no image](absent.svg)
        """;
    assertThat(broken(Page.of(Page.ROOT.resolve("docs/new.md"), markdown)))
        .containsExactly(
            "docs/new.md:3: absent.md",
            "docs/new.md:4: ../README.md#absent",
            "docs/new.md:5: absent.svg");
  }

  private static Stream<String> broken(Page page) {
    return references(page, page.document())
        .filter(reference -> !reference.resolves())
        .map(reference -> page.name() + ":" + reference.line() + ": " + reference.uri());
  }

  private static Stream<Reference> references(Page page, Node within) {
    return Page.walk(within)
        .<Reference>mapMulti(
            (node, found) -> {
              if (node instanceof Link link) {
                found.accept(Reference.of(page, node, link.getDestination()));
              } else if (node instanceof Image image) {
                found.accept(Reference.of(page, node, image.getDestination()));
              }
            })
        .filter(reference -> !reference.uri().isAbsolute());
  }

  private static List<String> anchors(Page page) {
    IdGenerator ids = IdGenerator.builder().build();
    return page.nodes(Heading.class)
        .map(heading -> Page.walk(heading).map(LinksTest::literal).collect(joining()))
        .map(ids::generateId)
        .toList();
  }

  private static String literal(Node node) {
    if (node instanceof Text text) {
      return text.getLiteral();
    }
    return node instanceof Code code ? code.getLiteral() : "";
  }

  private record Reference(Page page, int line, URI uri) {
    static Reference of(Page page, Node node, String destination) {
      return new Reference(page, Page.lineOf(node), URI.create(destination));
    }

    Path file() {
      String path = uri.getPath();
      return path.isEmpty() ? page.file() : page.file().resolveSibling(path).normalize();
    }

    boolean resolves() {
      Path file = file();
      if (uri.getFragment() == null || !Page.isMarkdown(file)) {
        return Files.exists(file);
      }
      if (file.equals(page.file())) {
        return anchors(page).contains(uri.getFragment());
      }
      return Files.exists(file) && anchors(Page.read(file)).contains(uri.getFragment());
    }
  }
}
