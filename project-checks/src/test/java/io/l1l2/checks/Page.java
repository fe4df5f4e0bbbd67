package io.l1l2.checks;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.commonmark.ext.gfm.tables.TablesExtension;
import org.commonmark.node.Node;
import org.commonmark.parser.IncludeSourceSpans;
import org.commonmark.parser.Parser;

/** A parsed page of the manual. */
record Page(Path file, Node document) {
  /** The project's root. Maven runs tests in the module's folder. */
  static final Path ROOT = Path.of("").toAbsolutePath().getParent();

  private static final Parser PARSER =
      Parser.builder()
          .extensions(List.of(TablesExtension.create()))
          .includeSourceSpans(IncludeSourceSpans.BLOCKS_AND_INLINES)
          .build();

  /** The README, and every Markdown file under docs and examples. */
  static List<Page> all() throws IOException {
    List<Page> pages = new ArrayList<>();
    for (String start : List.of("README.md", "docs", "examples")) {
      try (Stream<Path> files = Files.walk(ROOT.resolve(start))) {
        files.filter(Page::isMarkdown).sorted().map(Page::read).forEach(pages::add);
      }
    }
    return pages;
  }

  static boolean isMarkdown(Path file) {
    return file.toString().endsWith(".md");
  }

  static Page read(Path file) {
    try {
      return of(file, Files.readString(file));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Page of(Path file, String markdown) {
    return new Page(file, PARSER.parse(markdown));
  }

  /** The line on which a node begins, from 1. */
  static int lineOf(Node node) {
    return node.getSourceSpans().get(0).getLineIndex() + 1;
  }

  /** The node and all below it, in reading order. */
  static Stream<Node> walk(Node node) {
    return Stream.concat(
        Stream.of(node),
        Stream.iterate(node.getFirstChild(), child -> child != null, Node::getNext)
            .flatMap(Page::walk));
  }

  <T extends Node> Stream<T> nodes(Class<T> type) {
    return walk(document).filter(type::isInstance).map(type::cast);
  }

  /** The path from the project's root, with forward slashes. */
  String name() {
    return ROOT.relativize(file).toString().replace('\\', '/');
  }
}
