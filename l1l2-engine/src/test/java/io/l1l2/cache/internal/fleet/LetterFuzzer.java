package io.l1l2.cache.internal.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.bus.Notice;

/** Fuzzes the readers of what nodes tell each other. {@code scripts/fuzz} runs it. */
public final class LetterFuzzer {
  private LetterFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    String text = new String(input, UTF_8);
    var letter = new Letter(Letter.Kind.ANSWER, "0123456789abcdef", 7, text);
    assertThat(Letter.parse(letter.text())).isEqualTo(letter);
    Changes changes = Changes.parse(text);
    assertThat(Changes.parse(changes.text())).isEqualTo(changes);
    Member.of(new Notice("id", text, 0, 1), 5)
        .ifPresent(node -> assertThat(text).endsWith(node.name()));
    readOrRefuse(() -> assertThat(text).endsWith(Letter.parse(text).body()));
    readOrRefuse(
        () -> assertThat(Holding.parse(Holding.parse(text).text())).isEqualTo(Holding.parse(text)));
  }

  private static void readOrRefuse(Runnable read) {
    try {
      read.run();
    } catch (IllegalArgumentException refused) {
      // The one failure that callers expect.
    }
  }
}
