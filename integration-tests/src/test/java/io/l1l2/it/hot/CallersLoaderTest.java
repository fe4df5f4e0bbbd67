package io.l1l2.it.hot;

import static io.l1l2.it.Rig.eventually;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.l1l2.cache.Loader;
import io.l1l2.cache.TieredCache;
import io.l1l2.it.Rig;
import io.l1l2.testkit.Gate;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A loader passed to one call runs on that call's thread, during the call, or not at all. */
class CallersLoaderTest {
  @RegisterExtension final Rig rig = new Rig();
  private final List<Thread> ranOn = new CopyOnWriteArrayList<>();
  private final Loader<String, String> mine =
      key -> {
        ranOn.add(Thread.currentThread());
        return "mine";
      };

  @Test
  void backgroundWorkNeverReusesIt() {
    var node = new Probe(rig);
    TieredCache<String, String> cache = node.define().ttl(ofSeconds(1000)).ttlJitter(0).build();
    cache.get("k", mine);
    node.advance(ofSeconds(990));
    for (int i = 0; i < 20_000; i++) {
      cache.get("k", mine);
    }
    assertThat(cache.hotKeys()).isNotEmpty();

    cache.invalidate("k");

    Probe.steadily(() -> ranOn.equals(List.of(ranOn.get(0))));
    assertThat(ranOn).containsExactly(Thread.currentThread());
  }

  @Test
  void aRefreshUsesTheCachesOwnLoader() {
    var node = new Probe(rig);
    TieredCache<String, String> cache =
        node.define().ttl(ofSeconds(1000)).ttlJitter(0).build(key -> "own");
    cache.get("k", mine);

    node.advance(ofSeconds(990));

    eventually().until(() -> "own".equals(cache.get("k", mine)));
    assertThat(ranOn).containsExactly(Thread.currentThread());
  }

  @Test
  void aSoftTimeoutDoesNotApplyToIt() {
    var node = new Probe(rig);
    TieredCache<String, String> cache =
        node.define().ttl(ofMillis(1)).softTimeout(ofMillis(1), ofHours(1)).build(key -> "own");
    cache.get("k");
    node.advance(ofSeconds(1));
    Probe.steadily(() -> cache.stats().localSize() == 1);

    String value =
        cache.get(
            "k",
            key -> {
              Thread.sleep(50);
              return mine.load(key);
            });

    assertThat(value).isEqualTo("mine");
    assertThat(ranOn).containsExactly(Thread.currentThread());
  }

  @Test
  void itStaysOnItsThreadAfterWaitingForTheRateLimit() {
    TieredCache<String, String> cache = new Probe(rig).define().maxLoadsPerSecond(1).build();

    cache.get("a", mine);
    cache.get("b", mine);

    assertThat(ranOn).containsExactly(Thread.currentThread(), Thread.currentThread());
  }

  @Test
  void itStaysOnItsThreadAfterWaitingForTheBulkhead() throws Exception {
    var node = new Probe(rig);
    TieredCache<String, String> cache = node.define().maxConcurrentLoads(1).build(rig.source);
    Gate blocker = occupy(cache);
    Future<Thread> caller =
        rig.inBackground(
            () -> {
              cache.get("k", mine);
              return Thread.currentThread();
            });
    eventually().until(() -> node.meter("l1l2.loads.waiting") == 1);

    blocker.open();

    Thread thread = caller.get();
    assertThat(ranOn).containsExactly(thread);
  }

  @Test
  void itNeverRunsOnceItsCallerHasLeft() {
    var node = new Probe(rig);
    TieredCache<String, String> cache = node.define().maxConcurrentLoads(1).build(rig.source);
    rig.source.set("k", "own");
    Gate blocker = occupy(cache);
    var left = new CompletableFuture<Throwable>();
    Future<?> caller =
        rig.inBackground(() -> left.complete(catchThrowable(() -> cache.get("k", mine))));
    eventually().until(() -> node.meter("l1l2.loads.waiting") == 1);
    CompletableFuture<String> joiner = cache.async().get("k");

    caller.cancel(true);
    assertThat(left.join()).hasCauseInstanceOf(InterruptedException.class);
    blocker.open();

    assertThat(joiner.join()).isEqualTo("own");
    assertThat(ranOn).isEmpty();
  }

  private Gate occupy(TieredCache<String, String> cache) {
    Gate gate = rig.source.pauseNextLoad("blocker");
    var unused = cache.async().get("blocker");
    gate.awaitArrival();
    return gate;
  }
}
