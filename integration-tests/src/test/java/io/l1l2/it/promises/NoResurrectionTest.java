package io.l1l2.it.promises;

import static io.l1l2.it.Rig.eventually;
import static io.l1l2.testkit.Command.script;
import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.cache.Read;
import io.l1l2.cache.TieredCachesBuilder;
import io.l1l2.testkit.Interception;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** P7: where Redis loses writes, an invalidated value is gone again after two heartbeats. */
class NoResurrectionTest extends Scenario {
  @ParameterizedTest
  @ValueSource(strings = {"FLUSHALL", "log", "head"})
  void aChangeWhoseRecordIsGoneStillReachesTheOtherNode(String loss) {
    Member a = member();
    Member b = member();
    warm(a, b);
    // 1. A invalidates, and B has not heard yet.
    HeldHeartbeat heartbeat = deafen(b.node());
    Write.INVALIDATE.acknowledgedOn(a);
    // 2. Redis loses the record.
    if (loss.equals("FLUSHALL")) {
      rig.redis().call("FLUSHALL");
    } else {
      evict(loss);
    }
    assertThat(b.get()).isEqualTo(OLD);
    heartbeat.twoBeats();
    assertThat(b.get()).isEqualTo(NEW);
  }

  @Test
  void aRestartFromAnOldSnapshot() {
    Member a = member(ownClient(IMPATIENT));
    eventually().until(() -> a.cache().put(KEY, OLD).isAcknowledged() && isStored(KEY));
    rig.redis().call("SAVE");
    eventually().until(() -> Write.INVALIDATE.on(a).isAcknowledged());
    a.proxy().blackHole();
    rig.redis().restart();
    Member b = member();
    assertThat(b.get()).as("before a node that knew of the write is back").isEqualTo(OLD);

    a.proxy().cut();
    a.proxy().heal();
    confirm(a.node());
    confirm(b.node());
    assertThat(b.get()).isEqualTo(NEW);
    assertThat(a.get()).isEqualTo(NEW);
  }

  @Test
  void anEvictedGenerationDoesNotUndoAClear() {
    Member a = member();
    warm(a);
    // 1. A clear leaves the old value in Redis, and another key's load mints a new generation.
    Write.CLEAR.acknowledgedOn(a);
    a.cache().get("other");
    awaitStored("other");
    assertThat(isStored(KEY)).isTrue();
    // 2. That generation is evicted, and a third is minted.
    evict("g:*");
    assertThat(a.cached()).isNull();
    a.cache().get("third");
    assertThat(a.cached()).isNull();
  }

  @ParameterizedTest
  @ValueSource(strings = {"c:*", "g:*", "t:*", "head"})
  void aFillIsRefusedOnceAnythingBehindItsLeaseIsEvicted(String evicted) throws Exception {
    Member a = member();
    PausedLoad load = pauseLoad(a);
    evict(evicted);
    load.resume();
    awaitRefusedFill(a);
    assertThat(isStored(KEY)).isFalse();
  }

  @ParameterizedTest(name = "then {0} other writes")
  @ValueSource(ints = {0, 1, 3})
  void aLostTailIsNoticedEvenIfItsSequenceNumbersAreReused(int otherWrites) {
    Member a = member();
    warm(a);
    // 1. Redis loses A's invalidation, which A's cursor has not passed.
    HeldHeartbeat heartbeat = deafen(a.node());
    loseWritesOf(() -> Write.INVALIDATE.acknowledgedOn(a));
    // 2. B, which never knew of it, reads the old value and writes on.
    Member b = member();
    assertThat(b.get()).isEqualTo(OLD);
    keys(otherWrites).forEach(b.cache()::invalidate);
    // 3. A's heartbeat carries the lost position.
    heartbeat.twoBeats();
    confirm(b.node());
    assertThat(b.get()).isEqualTo(NEW);
  }

  @ParameterizedTest(name = "then {0} other writes")
  @ValueSource(ints = {0, 1})
  void aLostWriteIsNoticedEvenIfTheLogIsEvictedNext(int otherWrites) {
    Member a = member();
    warm(a);
    HeldHeartbeat heartbeat = deafen(a.node());
    loseWritesOf(() -> Write.INVALIDATE.acknowledgedOn(a));
    Member b = member();
    keys(2).forEach(b.cache()::invalidate);
    confirm(b.node());
    evict("log");
    keys(otherWrites).forEach(b.cache()::invalidate);
    heartbeat.twoBeats();
    assertThat(a.get()).isEqualTo(NEW);
  }

  @Test
  void theWritersOwnReadNoticesTheLossBeforeAnyHeartbeat() {
    Member a = member();
    warm(a);
    deafen(a.node());
    loseWritesOf(() -> Write.INVALIDATE.acknowledgedOn(a));
    assertThat(isStored(KEY)).isTrue();
    assertThat(a.get()).isEqualTo(NEW);
  }

  @Test
  void manyNodesThatKnewOfALostWriteRetireTheShardOnce() {
    List<Member> members = Stream.generate(() -> member()).limit(8).toList();
    warm(members.get(0));
    long before = retirements();
    List<HeldHeartbeat> heartbeats = new ArrayList<>();
    loseWritesOf(
        () -> {
          Write.INVALIDATE.acknowledgedOn(members.get(0));
          members.forEach(member -> confirm(member.node()));
          members.forEach(member -> heartbeats.add(deafen(member.node())));
        });
    heartbeats.forEach(HeldHeartbeat::resume);
    members.forEach(member -> confirm(member.node()));
    assertThat(retirements() - before).isOne();
    assertThat(members.stream().map(Member::get)).containsOnly(NEW);
  }

  @Test
  void aTrimmedPositionRetiresNothingAndUnchangedValuesAreNotSentAgain() {
    Consumer<TieredCachesBuilder> shortLog = builder -> builder.logLength(16);
    Member a = member(shortLog);
    Member b = member(shortLog);
    a.cache().put("unchanged", "a value that is sent once");
    warm(a, b);
    String decoded = b.cache().get("unchanged");
    // 1. B hears nothing while the log wraps past its cursor and past a change.
    HeldHeartbeat heartbeat = deafen(b.node());
    Write.INVALIDATE.acknowledgedOn(a);
    for (int round = 0; round < 6; round++) {
      keys(8).forEach(a.cache()::invalidate);
      confirm(a.node());
    }
    // 2. B is back. Its entries are suspect, and nobody else's are.
    heartbeat.twoBeats();
    assertThat(retirements()).isZero();
    assertThat(a.cache().read("unchanged").level()).isEqualTo(Read.Level.L1);
    assertThat(b.get()).isEqualTo(NEW);
    // 3. B has the unchanged value's token checked.
    Interception check = b.proxy().holdReply(script("read"));
    CompletableFuture<String> read = b.cache().async().get("unchanged");
    check.awaitHeld();
    assertThat(String.valueOf(check.awaitReply())).doesNotContain("that is sent");
    check.release();
    assertThat(read.join()).isSameAs(decoded);
    assertThat(rig.source.loads("unchanged")).isZero();
  }

  private void evict(String glob) {
    assertThat(redisKeys(glob)).isNotEmpty().allSatisfy(key -> rig.redis().call("DEL", key));
  }

  private long retirements() {
    return rig.redis().strings("LRANGE", redisKeys("log").get(0), "0", "-1").stream()
        .filter(record -> record.contains("\n!"))
        .count();
  }
}
