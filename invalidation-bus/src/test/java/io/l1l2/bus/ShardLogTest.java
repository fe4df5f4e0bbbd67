package io.l1l2.bus;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ShardLogTest {
  private static final long STARTED = 100;
  private static final long LATER = 200;

  /** What the listener heard, each with the confirmation time that was visible then. */
  private final List<String> heard = new ArrayList<>();

  private final ShardLog log = new ShardLog(0, new Listener(), 0);

  @BeforeEach
  void startAtTheFirstRecord() {
    assertThat(log.advance(null, null, at(1), STARTED)).isTrue();
    assertThat(heard).containsExactly("lost@0");
    heard.clear();
  }

  @Test
  void changesAreDeliveredBeforeTheirTimeIsPublished() {
    assertThat(log.advance(at(1), List.of(change(2), change(3)), at(3), LATER)).isTrue();
    assertThat(heard).containsExactly("k2@100", "k3@100");
    assertThat(log.confirmedAt()).isEqualTo(LATER);
  }

  @Test
  void aPartialPageMovesTheCursorAndConfirmsNothing() {
    assertThat(log.advance(at(1), List.of(change(2)), at(3), LATER)).isFalse();
    assertThat(log.cursor()).isEqualTo(at(2));
    assertThat(log.confirmedAt()).isEqualTo(STARTED);
  }

  @Test
  void aChangeIsDeliveredOnceAndAHintMovesNoCursor() {
    log.hint(change(3));
    log.hint(change(3));
    assertThat(log.cursor()).isEqualTo(at(1));
    log.advance(at(1), List.of(change(2), change(3)), at(3), LATER);
    log.hint(change(2));
    assertThat(heard).containsExactly("k3@100", "k2@100");
  }

  @Test
  void aHintFromAnotherHistoryDoesNotStandInForTheChange() {
    log.hint(new Change(position(1, 2, 99), List.of("other")));
    log.advance(at(1), List.of(change(2)), at(2), LATER);
    assertThat(heard).containsExactly("other@100", "k2@100");
  }

  @Test
  void aHintFromAnotherLogIsDeliveredWhateverItsNumber() {
    log.hint(new Change(position(2, 1, 1), List.of("other")));
    assertThat(heard).containsExactly("other@100");
  }

  @Test
  void aGapATrimAndARetirementEachLoseContinuity() {
    log.advance(at(1), List.of(change(3)), at(3), STARTED);
    log.advance(at(3), null, at(9), STARTED);
    log.hint(new Change(at(10), List.of("!")));
    assertThat(heard).containsExactly("lost@100", "lost@100", "lost@100");
    assertThat(log.cursor()).isEqualTo(at(9));
  }

  @Test
  void aReusedSequenceNumberIsNotAPositionThatWasPassed() {
    log.advance(at(1), List.of(change(2), change(3)), at(3), LATER);
    assertThat(log.hasPassed(at(2))).isTrue();
    assertThat(log.hasPassed(position(1, 2, 99))).isFalse();
  }

  @Test
  void aSyncFromBeforeALossConfirmsNothing() {
    log.observe(List.of(), position(2, 1, 1), true);
    assertThat(log.advance(at(1), List.of(), at(1), LATER)).isFalse();
    assertThat(heard).containsExactly("lost@100");
    assertThat(log.confirmedAt()).isEqualTo(STARTED);
  }

  @Test
  void aPositionStaysInTheFrontierUntilARequestHasCarriedIt() {
    log.observe(List.of(), at(3), false);
    log.observe(List.of(), at(2), false);
    assertThat(log.latestSeq()).isEqualTo(3);
    log.observe(List.of(at(2)), at(4), false);
    assertThat(log.frontier()).containsExactlyInAnyOrder(at(3), at(4));
  }

  private static Change change(long seq) {
    return new Change(at(seq), List.of("k" + seq));
  }

  private static Position at(long seq) {
    return position(1, seq, seq);
  }

  private static Position position(long logId, long seq, long mark) {
    return Position.parse("16-%016x %s %016x".formatted(logId, seq, mark));
  }

  private final class Listener implements BusListener {
    @Override
    public void changed(String subject, long seq) {
      heard.add(subject + "@" + log.confirmedAt());
    }

    @Override
    public void continuityLost(int shard) {
      heard.add("lost@" + log.confirmedAt());
    }

    @Override
    public void notified(String subject) {}

    @Override
    public void hintRepaired() {}

    @Override
    public void foreignData(long count) {}

    @Override
    public void roundTrip(String script, long nanos, boolean succeeded) {}
  }
}
