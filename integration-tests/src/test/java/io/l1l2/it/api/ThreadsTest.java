package io.l1l2.it.api;

import static io.l1l2.it.Rig.eventually;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.l1l2.cache.CacheLoadException;
import io.l1l2.cache.Loader;
import io.l1l2.cache.TieredCache;
import io.l1l2.it.Rig;
import io.l1l2.testkit.Command;
import io.l1l2.testkit.Gate;
import io.l1l2.testkit.Interception;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Which thread runs a loader, and what interrupts and cancellation do. */
class ThreadsTest {
  @RegisterExtension final Rig rig = new Rig();

  @Test
  void blockingCallsLoadOnTheCallingThreadAndAsyncOnesOnTheNodes() {
    Supplier<String> thread = () -> Thread.currentThread().getName();
    TieredCache<String, String> cache =
        rig.node()
            .define()
            .bulkLoader(keys -> keys.stream().collect(toMap(key -> key, key -> thread.get())))
            .build(key -> thread.get());

    assertThat(cache.get("a")).isEqualTo(thread.get());
    assertThat(cache.getAll(List.of("b", "c")).values()).containsOnly(thread.get());
    assertThat(cache.async().get("d").join()).isEqualTo("l1l2-loader");
    assertThat(cache.async().get("e", key -> thread.get()).join()).isEqualTo("l1l2-loader");
    assertThat(cache.async().get("a")).isCompletedWithValue(thread.get());
  }

  @Test
  void aContinuationRunsOffRedissonsThreadsAndMayReadTheCache() {
    Rig.TestNode node = rig.node();
    TieredCache<String, String> cache = node.cache();
    Interception reply = node.proxy().holdReply(Command.script("invalidate"));

    CompletableFuture<String> next =
        cache
            .async()
            .invalidate("k")
            .thenApply(done -> cache.get("k", key -> Thread.currentThread().getName()));
    reply.awaitHeld();
    reply.release();

    assertThat(next.join()).isEqualTo("l1l2-worker");
  }

  @Test
  void aCallsLoaderNeverRunsOnAnotherThreadOrAfterTheCall() {
    Rig.TestNode node = rig.node();
    TieredCache<String, String> cache =
        node.define().localTtl(Duration.ofHours(1)).ttlJitter(0).build(key -> "the cache's own");
    List<Thread> runs = new CopyOnWriteArrayList<>();
    Loader<String, String> loader =
        key -> {
          runs.add(Thread.currentThread());
          return "the request's";
        };
    assertThat(cache.get("k", loader)).isEqualTo("the request's");
    rig.redis().call("DEL", Stored.awaitEntry(rig.redis(), "k"));

    node.advance(Duration.ofSeconds(545));

    eventually().until(() -> cache.get("k", loader).equals("the cache's own"));
    assertThat(runs).containsExactly(Thread.currentThread());
  }

  @Test
  void aCallerInterruptedWhileWaitingLeavesAndItsLoaderNeverRuns() throws Exception {
    var meters = new SimpleMeterRegistry();
    TieredCache<String, String> cache =
        rig.node(builder -> builder.meterRegistry(meters))
            .define()
            .maxConcurrentLoads(1)
            .build(rig.source);
    Gate gate = rig.source.pauseNextLoad("slow");
    CompletableFuture<String> slow = cache.async().get("slow");
    gate.awaitArrival();

    var caller = new Caller(() -> cache.get("k", key -> "the interrupted call's"));
    eventually().until(() -> meters.get("l1l2.loads.waiting").gauge().value() == 1);
    CompletableFuture<String> joiner = cache.async().get("k", key -> "the joiner's");
    caller.interruptAndExpectFailure();
    gate.open();

    assertThat(slow.get()).isNull();
    assertThat(joiner.get()).isEqualTo("the joiner's");
  }

  @Test
  void anInterruptedLoaderFailsItsOwnCallerAlone() throws Exception {
    TieredCache<String, String> cache = rig.node().cache();
    rig.source.set("k", "v");
    Gate gate = rig.source.pauseNextLoad("k");
    var caller = new Caller(() -> cache.get("k"));
    gate.awaitArrival();
    CompletableFuture<String> joiner = cache.async().get("k");

    caller.interruptAndExpectFailure();

    assertThat(joiner.get()).isEqualTo("v");
  }

  @Test
  void anInterruptedThreadsWritesStillTakeEffect() {
    TieredCache<String, String> cache = rig.node().cache();
    cache.put("k", "old");

    Thread.currentThread().interrupt();
    try {
      assertThat(cache.put("k", "new").isAcknowledged()).isTrue();
      assertThat(cache.get("k")).isEqualTo("new");
      assertThat(cache.invalidate("k").isAcknowledged()).isTrue();
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
    assertThat(cache.getIfPresent("k")).isNull();
  }

  @Test
  void cancellingOrCompletingAFutureAffectsNobodyElse() throws Exception {
    TieredCache<String, String> cache = rig.node().cache();
    rig.source.set("k", "v");
    Gate gate = rig.source.pauseNextLoad("k");
    CompletableFuture<String> first = cache.async().get("k");
    gate.awaitArrival();
    CompletableFuture<String> forged = cache.async().get("k");
    CompletableFuture<String> patient = cache.async().get("k");

    assertThat(first.cancel(true)).isTrue();
    assertThat(forged.complete("forged")).isTrue();
    gate.open();

    assertThat(patient.get()).isEqualTo("v");
    assertThat(rig.node().cache().get("k")).isEqualTo("v");
    assertThat(rig.source.loads()).isEqualTo(1);
  }

  @Test
  void aCancelledInvalidationStillRemovesTheKey() {
    Rig.TestNode node = rig.node();
    TieredCache<String, String> cache = node.cache();
    cache.put("k", "old");
    node.proxy().dropMessages();
    Interception request = node.proxy().holdRequest(Command.script("invalidate"));

    assertThat(cache.async().invalidate("k").cancel(true)).isTrue();
    request.awaitHeld();
    request.release();

    eventually().until(() -> cache.getIfPresent("k") == null);
  }

  /** A read on a thread of its own. */
  private static final class Caller {
    private final CompletableFuture<Throwable> failure = new CompletableFuture<>();
    private final Thread thread;
    private volatile boolean stillInterrupted;

    Caller(ThrowingCallable read) {
      thread =
          new Thread(
              () -> {
                Throwable thrown = catchThrowable(read);
                stillInterrupted = Thread.interrupted();
                failure.complete(thrown);
              });
      thread.start();
    }

    void interruptAndExpectFailure() throws Exception {
      thread.interrupt();
      assertThat(failure.get(30, TimeUnit.SECONDS))
          .isInstanceOf(CacheLoadException.class)
          .hasCauseInstanceOf(InterruptedException.class);
      assertThat(stillInterrupted).isTrue();
    }
  }
}
