package io.l1l2.bus;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

/** Fuzzes the readers of positions, log records and notices. {@code scripts/fuzz} runs it. */
public final class ChangeFuzzer {
  private static final String POSITION = "16-0123456789abcdef 7 0123456789abcdef";

  private ChangeFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    String text = new String(input, UTF_8);
    readOrRefuse(() -> check(Position.parse(text), text));
    readOrRefuse(() -> check(Change.parse(text), text));
    readOrRefuse(() -> Change.parseAll(text).forEach(change -> check(change, text)));
    assertThat(Notice.allIn(input, 0))
        .allMatch(notice -> text.contains(notice.name() + " " + notice.text()));
    Offer offer =
        Offer.parse(("~e::1 e:c:k\n" + new String(input, ISO_8859_1)).getBytes(ISO_8859_1));
    assertThat(offer.subject()).isEqualTo("e:c:k");
    assertThat(offer.value()).isEqualTo(input);
    assertThat(Offer.parse(input) != null)
        .isEqualTo(text.startsWith("~e::1 ") && text.contains("\n"));
    if (!text.isEmpty() && !text.contains("\nr::")) {
      Change change =
          Change.parse(POSITION + " 0123456789abcdef 0123456789abcdef\n" + text + "\nr::1 5 node");
      assertThat(change.position()).isEqualTo(new Position(POSITION, 7));
      assertThat(String.join("\n", change.subjects())).isEqualTo(text);
    }
  }

  private static void check(Change change, String text) {
    check(change.position(), text);
    assertThat(text).contains(String.join("\n", change.subjects()));
    assertThat(change.isRetirement()).isEqualTo(change.subjects().get(0).startsWith("!"));
  }

  private static void check(Position position, String text) {
    assertThat(text).contains(position.text());
    assertThat(position.isInLogOf(position)).isTrue();
    assertThat(position.shardCount()).isLessThan(1000);
  }

  private static void readOrRefuse(Runnable read) {
    try {
      read.run();
    } catch (IllegalArgumentException refused) {
      // The one failure that callers expect.
    }
  }
}
