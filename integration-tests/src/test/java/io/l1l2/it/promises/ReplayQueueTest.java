package io.l1l2.it.promises;

import static io.l1l2.it.Rig.eventually;
import static io.l1l2.testkit.Command.script;
import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.cache.Invalidation;
import io.l1l2.cache.TieredCache;
import io.l1l2.it.Rig.TestNode;
import io.l1l2.testkit.Interception;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** P6: an invalidation that Redis did not acknowledge is never dropped. */
class ReplayQueueTest extends Scenario {
  @Test
  void anItemQueuedAgainDuringItsReplayStays() {
    Member a = member();
    Member b = member();
    // 1. A's invalidation is queued. Redis runs its replay, and the reply is delayed.
    refuseScripts();
    eventually().until(() -> a.node().caches().stats().shardsDown() > 0);
    assertThat(a.cache().invalidate(KEY).isAcknowledged()).isFalse();
    Interception replay = a.proxy().holdReply(script("invalidate"));
    acceptScripts();
    replay.awaitHeld();
    // 2. B caches the key again.
    confirm(b.node());
    warm(b);
    // 3. A's next invalidation of the key is queued too.
    refuseScripts();
    assertThat(Write.INVALIDATE.on(a).isAcknowledged()).isFalse();
    // 4. The first replay's acknowledgement arrives.
    replay.release();
    acceptScripts();
    eventually().until(() -> a.queued() == 0);
    confirm(b.node());
    assertThat(b.get()).isEqualTo(NEW);
  }

  @ParameterizedTest(name = "over {0} caches")
  @ValueSource(ints = {1, 12})
  void aFullQueueCollapsesAndDropsNothing(int cacheCount) {
    int limit = 8;
    TestNode a = node(builder -> builder.maxQueuedInvalidations(limit));
    TestNode b = node();
    List<TieredCache<String, String>> onA = caches(a, cacheCount);
    List<TieredCache<String, String>> onB = caches(b, cacheCount);
    List<String> keys = keys(20);
    // 1. Redis and B have every key.
    onB.forEach(cache -> keys.forEach(key -> cache.put(key, OLD)));
    // 2. A queues more invalidations than fit.
    refuseScripts();
    eventually().until(() -> a.caches().stats().shardsDown() > 0);
    keys.forEach(key -> rig.source.set(key, NEW));
    onA.forEach(cache -> assertThat(cache.invalidateAll(keys).isAcknowledged()).isFalse());
    assertThat(a.caches().stats().queuedInvalidations()).isBetween(1, limit);
    // 3. Redis is back. Until the replay has run, A does not take the old values from it.
    Interception replay = a.proxy().holdRequest(script("invalidate"));
    acceptScripts();
    replay.awaitHeld();
    onA.forEach(cache -> assertThat(cache.getAll(keys).values()).containsOnly(NEW));
    // 4. The replay runs.
    replay.release();
    eventually().until(() -> a.caches().stats().queuedInvalidations() == 0);
    confirm(b);
    onB.forEach(cache -> assertThat(cache.getAll(keys).values()).containsOnly(NEW));
  }

  @ParameterizedTest(name = "the other has {0} keys")
  @ValueSource(ints = {1, 9})
  void onlyTheCacheThatOverflowsCollapses(int otherKeys) {
    TestNode a = node(builder -> builder.maxQueuedInvalidations(20));
    TestNode b = node();
    List<TieredCache<String, String>> onA = caches(a, 2);
    List<TieredCache<String, String>> onB = caches(b, 2);
    onB.forEach(cache -> keys(100).forEach(key -> cache.put(key, OLD)));
    refuseScripts();
    eventually().until(() -> a.caches().stats().shardsDown() > 0);

    onA.get(0).invalidateAll(keys(otherKeys));
    onA.get(1).invalidateAll(keys(99));
    acceptScripts();
    eventually().until(() -> a.caches().stats().queuedInvalidations() == 0);
    confirm(b);

    assertThat(keys(100).stream().filter(key -> onB.get(0).getIfPresent(key) == null))
        .isEqualTo(keys(otherKeys));
    assertThat(keys(100)).allMatch(key -> onB.get(1).getIfPresent(key) == null);
  }

  @Test
  void closeSendsWhatIsQueued() {
    Member a = member();
    Member b = member();
    warm(b);
    // A's breaker stays open until close() has begun, so only close() can replay.
    refuseScripts();
    eventually().until(() -> a.node().caches().stats().shardsDown() > 0);
    HeldHeartbeat heartbeat = holdHeartbeat(a.node());
    assertThat(Write.INVALIDATE.on(a).isAcknowledged()).isFalse();
    acceptScripts();
    Future<Boolean> resumed =
        rig.inBackground(
            () -> {
              eventually().until(() -> isClosed(a));
              heartbeat.resume();
              return true;
            });

    a.node().caches().close();

    assertThat(resumed).succeedsWithin(Duration.ofSeconds(30));
    confirm(b.node());
    assertThat(b.get()).isEqualTo(NEW);
  }

  @Test
  void closeGivesUpOnASilentRedis() {
    Member a = member(ownClient(builder -> {}));
    a.proxy().blackHole();
    CompletableFuture<Invalidation> written = a.cache().async().invalidate(KEY);

    long start = System.nanoTime();
    a.node().caches().close();

    // The call's own timeout is a minute, so it is the bound of close() that ended the wait.
    assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(Duration.ofSeconds(15));
    assertThat(written).isCompletedWithValueMatching(outcome -> !outcome.isAcknowledged());
  }

  private static boolean isClosed(Member member) {
    try {
      member.cache().invalidateAll(List.of());
      return false;
    } catch (IllegalStateException closed) {
      return true;
    }
  }

  private List<TieredCache<String, String>> caches(TestNode node, int count) {
    return IntStream.range(0, count)
        .mapToObj(
            i -> node.caches().define("cache" + i, String.class, String.class).build(rig.source))
        .toList();
  }
}
