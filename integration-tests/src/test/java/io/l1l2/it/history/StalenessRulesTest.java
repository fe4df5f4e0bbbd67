package io.l1l2.it.history;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** Hand-written histories of one key, in milliseconds. Node 0 writes. */
class StalenessRulesTest {
  private static final int KEY = 2;
  private static final long UNCONFIRMED = -1;

  private final Findings findings = new Findings(0);
  private final StalenessRules rules = new StalenessRules(findings);

  @Test
  void theWritersNodeIsBoundOnceTheCallReturnsEvenUnacknowledged() {
    write(2, 100, 110, false);
    assertThat(read(0, 1, 109, UNCONFIRMED)).isEmpty();
    assertThat(read(0, 2, 111, UNCONFIRMED)).isEmpty();
    assertThat(read(0, 1, 111, UNCONFIRMED)).containsExactly("P2");
  }

  @Test
  void otherNodesAreBoundAfterLocalTtl() {
    write(2, 100, 110, true);
    assertThat(read(1, 1, 5110, UNCONFIRMED)).isEmpty();
    assertThat(read(1, 1, 5111, UNCONFIRMED)).containsExactly("P3");
  }

  @Test
  void orAfterAHeartbeatSentAfterTheAcknowledgement() {
    write(2, 100, 110, true);
    assertThat(read(1, 1, 400, 109)).isEmpty();
    assertThat(read(1, 1, 400, 111)).containsExactly("P4");
  }

  @Test
  void redisIsBoundAtOnce() {
    write(2, 100, 110, true);
    rules.check(new Sighting("probe", 3, KEY, 1, ms(109), ms(200), 0, true));
    assertThat(promises()).isEmpty();
    rules.check(new Sighting("probe", 3, KEY, 1, ms(111), ms(200), 0, true));
    assertThat(promises()).containsExactly("P1");
  }

  @Test
  void aReceiptBindsOnlyTheNodeThatCaughtUp() {
    write(2, 100, 110, true).caughtUp(1, ms(120));
    assertThat(read(1, 1, 119, UNCONFIRMED)).isEmpty();
    assertThat(read(2, 1, 121, UNCONFIRMED)).isEmpty();
    assertThat(read(1, 1, 121, UNCONFIRMED)).containsExactly("receipts");
  }

  @Test
  void aCompleteWaitBindsEveryNodeFromItsEnd() {
    rules.awaited(write(2, 100, 110, true), ms(120), true, Set.of(0), Set.of(1));

    assertThat(read(1, 1, 119, UNCONFIRMED)).isEmpty();
    assertThat(read(1, 1, 121, UNCONFIRMED)).containsExactly("P10");
    assertThat(read(2, 1, 121, UNCONFIRMED)).containsExactly("P10", "P10");
  }

  @Test
  void anIncompleteWaitBindsOnlyTheNodesThatConfirmed() {
    rules.awaited(write(2, 100, 110, false), ms(120), false, Set.of(1), Set.of());

    assertThat(read(2, 1, 121, UNCONFIRMED)).isEmpty();
    assertThat(read(1, 1, 121, UNCONFIRMED)).containsExactly("P10");
  }

  @Test
  void anUnconfirmedHandleIsBoundOnlyWhereItsNodeConfirmedTheWrite() {
    rules.awaited(write(2, 100, 110, true), ms(5200), true, Set.of(0), Set.of(1));

    assertThat(readUnconfirmed(0, 5199)).isEmpty();
    assertThat(readUnconfirmed(1, 9000)).isEmpty();
    assertThat(readUnconfirmed(0, 5201)).containsExactly("P10");
  }

  @Test
  void anEvictionExcusesTheWritesThatItMayHaveTakenAndNodesMissingFromTheRoster() {
    rules.mayEvict();
    StalenessRules.Loss loss = rules.mayLoseWrites(ms(50));
    rules.awaited(write(2, 100, 110, true), ms(120), true, Set.of(0, 1), Set.of());
    loss.end(ms(200));
    assertThat(read(1, 1, 250, UNCONFIRMED)).isEmpty();

    rules.awaited(write(3, 300, 310, true), ms(320), true, Set.of(0, 1), Set.of());
    assertThat(read(2, 2, 321, UNCONFIRMED)).isEmpty();
    assertThat(read(1, 2, 321, UNCONFIRMED)).containsExactly("P10");
  }

  @Test
  void aQueuedWriteBindsFromWhenItsOwnNodesQueueWasSeenEmpty() {
    write(2, 100, 300, false);
    rules.observed(0, health(299, 0, 0));
    rules.observed(0, health(400, 0, 1));
    rules.observed(1, health(500, 0, 0));
    assertThat(read(1, 1, 9000, 8000)).isEmpty();
    rules.observed(0, health(9000, 0, 0));
    assertThat(read(1, 1, 9500, 8999)).isEmpty();
    assertThat(read(1, 1, 9500, 9001)).containsExactly("P4");
  }

  @Test
  void aWriteThatMayBeLostBindsAgainOnceItsWriterHasReachedTheNewMaster() {
    StalenessRules.Loss loss = rules.mayLoseWrites(ms(50));
    write(2, 100, 110, true).caughtUp(1, ms(120));
    loss.end(ms(1000));
    rules.observed(0, health(1100, 999, 0));
    rules.observed(1, health(1200, 1100, 0));
    assertThat(read(1, 1, 8000, 7900)).isEmpty();
    rules.observed(0, health(9000, 8900, 0));
    assertThat(read(1, 1, 9300, 8999)).isEmpty();
    assertThat(read(1, 1, 9300, 9001)).containsExactly("P7");
  }

  @Test
  void aLossExcusesNeitherOwnWritesNorWritesOutsideIt() {
    write(2, 10, 20, true);
    StalenessRules.Loss loss = rules.mayLoseWrites(ms(50));
    write(3, 100, 110, true);
    assertThat(read(1, 1, 200, 30)).containsExactly("P4");
    assertThat(read(0, 2, 200, 30)).containsExactly("P4", "P2");
    loss.end(ms(1000));
    write(4, 1001, 1010, true);
    assertThat(read(1, 3, 1200, 1100)).containsExactly("P4", "P2", "P4");
  }

  @Test
  void aRacingPutIsExcusedOnlyForLocalTtl() {
    var put = new Write("put", 2, ms(0));
    rules.committed(put, KEY, 2);
    write(3, 10, 20, true);
    rules.returned(put, ms(30), true);

    assertThat(read(1, 2, 5000, 4900)).isEmpty();
    assertThat(read(1, 2, 5100, 4900)).containsExactly("P3");
  }

  @Test
  void aValueThatTheSourceNeverHadIsReported() {
    assertThat(read(1, 0, 100, UNCONFIRMED)).containsExactly("integrity");
  }

  @Test
  void aReportShowsTheReadAndTheFewWritesAroundIt() {
    for (int version = 2; version < 1000; version++) {
      write(version, version * 10L, version * 10L + 1, true);
    }
    assertThat(read(1, 980, 20_000, UNCONFIRMED)).containsExactly("P3");
    assertThat(findings.first().get(0).evidence())
        .contains("on node 1 returned version 980", "missed version 981: invalidate on node 0")
        .hasLineCount(4);
  }

  private Write write(long version, long start, long end, boolean acknowledged) {
    var write = new Write("invalidate", 0, ms(start));
    rules.committed(write, KEY, version);
    rules.returned(write, ms(end), acknowledged);
    return write;
  }

  /** Returns the promises broken so far. */
  private List<String> read(int node, long version, long start, long confirmed) {
    rules.check(
        new Sighting("get", node, KEY, version, ms(start), ms(start + 1), ms(confirmed), false));
    return promises();
  }

  private List<String> readUnconfirmed(int node, long start) {
    rules.check(new Sighting("handle", node, KEY, 1, ms(start), ms(start + 1), 0, false, true));
    return promises();
  }

  private List<String> promises() {
    return findings.first().stream().map(Findings.Violation::promise).toList();
  }

  private static Health health(long at, long confirmed, int queued) {
    return new Health(ms(at), ms(at), ms(confirmed), 0, queued, 0, 0, 0);
  }

  static long ms(long millis) {
    return TimeUnit.MILLISECONDS.toNanos(millis);
  }
}
