package io.l1l2.it.promises;

import static io.l1l2.it.Rig.eventually;
import static io.l1l2.testkit.Command.mentioning;
import static io.l1l2.testkit.Command.named;
import static io.l1l2.testkit.Command.script;
import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.cache.Read;
import io.l1l2.cache.TieredCache;
import io.l1l2.testkit.Interception;
import io.l1l2.testkit.Recording;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A read by MGET keeps the promises that {@code read.lua} keeps. */
class PlainReadTest extends Scenario {
  @Test
  void hitsNeedNoScriptAndMissesGoBackToIt() {
    Member writer = member();
    keys(100).forEach(key -> writer.cache().put(key, key));
    Member a = usedToHits(member());

    Recording hits = a.proxy().record();
    assertThat(a.cache().getAll(keys(100)).values()).containsExactlyElementsOf(keys(100));
    assertThat(hits.count(named("MGET"))).isOne();
    assertThat(hits.count(script("read"))).isZero();

    Recording misses = a.proxy().record();
    keys(20).forEach(key -> a.cache().get("absent " + key));
    assertThat(misses.count(named("MGET"))).isBetween(1L, 2L);
  }

  @ParameterizedTest
  @EnumSource
  void aWriteThatTheNodeHasNotHeardOfCounts(Write write) {
    Member writer = member();
    warm(writer);
    Member a = usedToHits(member());
    deafen(a.node());
    write.acknowledgedOn(writer);

    assertThat(plainly(a)).isEqualTo(NEW);
  }

  @ParameterizedTest
  @EnumSource(names = {"CLEAR", "TAG"})
  void aValueOfAnEarlierGenerationIsAMiss(Write write) {
    Member writer = member();
    warm(writer);
    write.acknowledgedOn(writer);
    Member a = usedToHits(member()); // Mints the next generation.
    assertThat(isStored(KEY)).isTrue();

    assertThat(plainly(a)).isEqualTo(NEW);
  }

  @ParameterizedTest(name = "then {0} other writes")
  @ValueSource(ints = {0, 1, 2, 3})
  void anOwnWriteThatRedisLostIsNoticed(int otherWrites) {
    Member other = member();
    warm(other);
    deafen(other.node());
    Member a = usedToHits(member());
    // 1. Redis loses A's invalidation. A has no heartbeat, but hears the hints that follow.
    holdHeartbeat(a.node());
    loseWritesOf(() -> Write.INVALIDATE.acknowledgedOn(a));
    // 2. A node that never knew of it gives its sequence number out again.
    keys(otherWrites).forEach(other.cache()::invalidate);
    assertThat(isStored(KEY)).isTrue();

    assertThat(plainly(a)).isEqualTo(NEW);
  }

  @Test
  void theValuesOfARetiredShardAreMisses() {
    Member a = member();
    warm(a);
    HeldHeartbeat heartbeat = holdHeartbeat(a.node());
    loseWritesOf(() -> Write.INVALIDATE.acknowledgedOn(a));
    Member b = usedToHits(member());
    heartbeat.twoBeats();
    confirm(b.node());
    assertThat(isStored(KEY)).isTrue();

    assertThat(plainly(b)).isEqualTo(NEW);
  }

  @Test
  void aMasterThatStopsConfirmingIsBelievedNoLongerThanItsLastHeartbeat() {
    Member writer = member();
    warm(writer);
    writer.cache().put("second", OLD);
    Member a = usedToHits(member());
    // 1. The master is deposed: it refuses scripts, but answers MGET.
    holdHeartbeat(a.node());
    refuseScripts();
    a.node().advance(Duration.ofSeconds(1));
    assertThat(plainly(a)).isEqualTo(OLD);
    rig.source.set(KEY, NEW);
    rig.source.set("second", NEW);
    // 2. localTtl has passed since the heartbeat, though not since the read.
    a.node().advance(PAST_LOCAL_TTL.minusSeconds(1));

    assertThat(a.get()).isEqualTo(NEW);
    assertThat(a.cache().get("second")).isEqualTo(NEW);
  }

  @Test
  void aReaderJoinsAPlainReadOnlyWithinLocalTtlOfTheLastHeartbeat() {
    warm(member());
    Member a = usedToHits(member());
    holdHeartbeat(a.node());
    refuseScripts();
    a.node().advance(Duration.ofSeconds(1));
    Interception reply = a.proxy().holdReply(named("MGET"));
    CompletableFuture<String> first = a.cache().async().get(KEY);
    reply.awaitReply();
    rig.source.set(KEY, NEW);
    a.node().advance(PAST_LOCAL_TTL.minusSeconds(1));

    CompletableFuture<String> joiner = a.cache().async().get(KEY);
    reply.release();

    assertThat(first.join()).isEqualTo(OLD);
    assertThat(joiner.join()).isEqualTo(NEW);
  }

  @Test
  void theAgeOfAValueIsNotUnderstated() {
    Member a = usedToHits(member());
    long before = System.nanoTime();
    member().cache().put(KEY, OLD);
    confirm(a.node());
    holdHeartbeat(a.node());
    letPass(Duration.ofMillis(300));

    assertThat(plainly(a)).isEqualTo(OLD);
    assertThat(a.cache().read(KEY).age())
        .isGreaterThanOrEqualTo(Duration.ofMillis(300))
        .isLessThan(Duration.ofNanos(System.nanoTime() - before).plusSeconds(10));
  }

  @Test
  void eachOfAMissesTwoRoundTripsHasItsTimeout() {
    Member a = usedToHits(member(IMPATIENT));
    a.proxy().delay(Duration.ofMillis(300));

    assertThat(plainly(a)).isEqualTo(OLD);

    awaitStored(KEY);
    assertThat(a.cache().stats().redisFallbacks()).isZero();
  }

  @Test
  void aSilentPlainReadIsNotFollowedByTheScript() {
    Member a = usedToHits(member(IMPATIENT));
    rig.closing(a.proxy().holdReply(named("MGET")));
    Recording sent = a.proxy().record();

    assertThat(plainly(a)).isEqualTo(OLD);

    assertThat(sent.count(script("read"))).isZero();
    assertThat(a.cache().stats().redisFallbacks()).isOne();
  }

  @Test
  void aLeaseThatComesTooLateIsGivenUp() {
    Member a = usedToHits(member(IMPATIENT));
    Interception lease = a.proxy().holdReply(script("read"));
    assertThat(plainly(a)).isEqualTo(OLD);

    lease.release();

    eventually().until(() -> redisKeys("c:*").isEmpty());
  }

  @Test
  void aBulkReadOfLargeValuesGoesToTheScriptWhichBoundsItsReply() {
    TieredCache<String, String> writer = member().cache();
    String large =
        new Random(1)
            .ints(100_000, '!', '~')
            .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
            .toString();
    keys(101).forEach(key -> writer.put(key, large));
    Member a = member();
    assertThat(a.cache().get("key100")).isEqualTo(large);

    Recording sent = a.proxy().record();
    assertThat(a.cache().getAll(keys(100))).hasSize(100);
    assertThat(sent.count(named("MGET"))).isZero();
    assertThat(sent.count(script("read"))).isGreaterThan(2);
  }

  @ParameterizedTest
  @EnumSource
  void aBulkReadThatAWriteOvertakesInstallsNothingOld(Write write) {
    Member writer = member();
    warm(writer);
    writer.cache().put("other", "x");
    Member a = usedToHits(member());
    Interception reply = a.proxy().holdReply(named("MGET"));
    CompletableFuture<Map<String, String>> read = a.cache().async().getAll(List.of(KEY, "other"));
    reply.awaitReply();

    a.node().caches().catchUp(write.on(writer).receipt().orElseThrow());
    reply.release();

    assertThat(read.join()).containsEntry(KEY, OLD).containsEntry("other", "x");
    assertThat(a.get()).isEqualTo(NEW);
  }

  @Test
  void aBulkReadTakesItsHitsAndLoadsTheRestInOrder() {
    Member writer = member();
    keys(300).forEach(key -> writer.cache().put(key, key));
    writer.cache().put("absent", null);
    Member a = usedToHits(member());
    List<String> wanted = new ArrayList<>(keys(300));
    wanted.addAll(7, List.of(KEY, "absent", "key3", "unknown"));
    long hitsBefore = a.cache().stats().l2Hits();

    Map<String, String> values = a.cache().getAll(wanted);

    assertThat(values.keySet())
        .containsExactlyElementsOf(
            wanted.stream().distinct().filter(key -> key.startsWith("k")).toList());
    assertThat(values).containsEntry(KEY, OLD).containsEntry("key299", "key299");
    assertThat(rig.source.loads()).isEqualTo(2);
    assertThat(a.cache().stats().l2Hits() - hitsBefore).isEqualTo(301);
    assertThat(a.cache().read("key299").level()).isEqualTo(Read.Level.L1);
  }

  @Test
  void aSilentBulkReadWaitsOnce() {
    Member a = usedToHits(member(IMPATIENT));
    rig.closing(a.proxy().holdReply(named("MGET")));
    Recording sent = a.proxy().record();

    assertThat(a.cache().getAll(List.of(KEY, "unknown"))).containsOnlyKeys(KEY);

    assertThat(sent.count(script("read"))).isZero();
    assertThat(a.cache().stats().redisFallbacks()).isEqualTo(2);
  }

  /** Has a member find some values in Redis, so that it expects to find the next. */
  private Member usedToHits(Member reader) {
    Member writer = member();
    List<String> keys = keys(8).stream().map("hit "::concat).toList();
    keys.forEach(key -> writer.cache().put(key, "v"));
    writer.node().caches().close();
    confirm(reader.node());
    keys.forEach(key -> assertThat(reader.cache().read(key).level()).isEqualTo(Read.Level.L2));
    return reader;
  }

  /** Reads the key, and checks that this began with an MGET. */
  private static String plainly(Member reader) {
    try (Recording sent = reader.proxy().record()) {
      String value = reader.get();
      assertThat(sent.count(named("MGET").and(mentioning(":" + KEY)))).isPositive();
      return value;
    }
  }
}
