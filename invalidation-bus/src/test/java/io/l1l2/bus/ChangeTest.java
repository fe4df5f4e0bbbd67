package io.l1l2.bus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChangeTest {
  private static final String DAMAGE = " \n-0f!x";

  private final Random random = new Random(1);

  @Test
  void aRecordReadsBackAsWritten() {
    for (int i = 0; i < 1000; i++) {
      int shards = 1 << random.nextInt(9);
      Change change = randomChange(shards);
      Change read = Change.parse(recordOf(change));
      assertThat(read).isEqualTo(change);
      assertThat(read.position().shardCount()).isEqualTo(shards);
      assertThat(read.isRetirement()).isFalse();
    }
  }

  @Test
  void aReplyHoldsAnyNumberOfRecords() {
    for (int count = 0; count < 20; count++) {
      List<Change> changes = Stream.generate(() -> randomChange(16)).limit(count).toList();
      String reply =
          changes.stream()
              .map(change -> "\0" + recordOf(change))
              .collect(Collectors.joining("", "+", ""));
      assertThat(Change.parseAll(reply)).isEqualTo(changes);
    }
  }

  @Test
  void aDamagedRecordIsRefusedOrSafeToUse() {
    int refused = 0;
    for (int i = 0; i < 20_000; i++) {
      var text = new StringBuilder(recordOf(randomChange(16)));
      int at = random.nextInt(text.length());
      switch (random.nextInt(3)) {
        case 0 -> text.setLength(at);
        case 1 -> text.delete(at, at + 1 + random.nextInt(20));
        default -> text.setCharAt(at, DAMAGE.charAt(random.nextInt(DAMAGE.length())));
      }
      Change change;
      try {
        change = Change.parse(text.toString());
      } catch (IllegalArgumentException expected) {
        refused++;
        continue;
      }
      assertThat(change.position().isInLogOf(change.position())).isTrue();
      assertThat(change.isRetirement()).isEqualTo(change.subjects().get(0).startsWith("!"));
    }
    assertThat(refused).isBetween(1, 19_999);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "16-0123456789abcdef",
        "16-0123456789abcdef  0123456789abcdef",
        "16-0123456789abcdef x 0123456789abcdef",
        "16-0123456789abcde 1 0123456789abcdef",
        "1000-0123456789abcdef 1 0123456789abcdef",
        "16-0123456789abcdef 99999999999999999999 0123456789abcdef"
      })
  void refusesWhatIsNoPosition(String text) {
    assertThatIllegalArgumentException().isThrownBy(() -> Position.parse(text));
  }

  private Change randomChange(int shards) {
    long seq = 1 + random.nextLong(1L << random.nextInt(1, 49));
    var position = new Position(shards + "-" + token() + " " + seq + " " + token(), seq);
    return new Change(
        new Header(position, token(), token()),
        Stream.generate(() -> "e:c:clé à " + token()).limit(1 + random.nextInt(3)).toList());
  }

  private String recordOf(Change change) {
    Header header = change.header();
    return String.join(" ", header.position().text(), header.generation(), header.previousMark())
        + "\n"
        + String.join("\n", change.subjects());
  }

  private String token() {
    return "%016x".formatted(random.nextLong());
  }
}
