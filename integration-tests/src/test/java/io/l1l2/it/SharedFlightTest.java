package io.l1l2.it;

import static io.l1l2.it.Rig.eventually;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.cache.TieredCache;
import io.l1l2.cache.Watch;
import io.l1l2.testkit.Command;
import io.l1l2.testkit.FaultProxy;
import io.l1l2.testkit.Gate;
import io.l1l2.testkit.Interception;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.redisson.config.Config;

/** A reader that joins somebody else's flight is no worse off than with its own. */
class SharedFlightTest {
  private static final Duration FOR_EVER = Duration.ofHours(1);

  @RegisterExtension final Rig rig = new Rig();
  private final SimpleMeterRegistry meters = new SimpleMeterRegistry();

  @Test
  void aLoaderThatJoinsAQueuedLoadLetsItPastTheBulkhead() throws Exception {
    var self = new AtomicReference<TieredCache<String, String>>();
    Gate gate = rig.closing(new Gate());
    self.set(
        rig.node(node -> node.meterRegistry(meters))
            .define()
            .maxConcurrentLoads(1)
            .waitLimit(FOR_EVER)
            .loadTimeout(FOR_EVER)
            .build(
                key -> {
                  if (key.equals("parent")) {
                    return "p";
                  }
                  gate.pass();
                  return self.get().get("parent") + "c";
                }));

    Future<String> child = rig.inBackground(() -> self.get().get("child"));
    gate.awaitArrival();
    CompletableFuture<String> parent = self.get().async().get("parent");
    awaitWaitingLoads(1);
    gate.open();

    assertThat(child.get(20, SECONDS)).isEqualTo("pc");
    assertThat(parent.get(20, SECONDS)).isEqualTo("p");
  }

  @Test
  void aBackgroundLoadThatACallerJoinsGoesBeforeLaterCallers() throws Exception {
    TieredCache<String, String> cache =
        rig.node(node -> node.meterRegistry(meters))
            .define()
            .maxConcurrentLoads(1)
            .waitLimit(FOR_EVER)
            .loadTimeout(FOR_EVER)
            .build(rig.source);
    Watch<String> watch = rig.closing(cache.watch("watched"));
    Gate first = rig.closing(rig.source.pauseNextLoad("first"));
    rig.closing(rig.source.pauseNextLoad("later"));
    var unused = cache.async().get("first");
    first.awaitArrival();
    rig.source.set("watched", "new");
    // From another node: an own write is applied twice, and may detach the reload that it started.
    rig.node().cache().invalidate("watched");
    awaitWaitingLoads(1);

    CompletableFuture<String> joined = cache.async().get("watched");
    var unusedLater = cache.async().get("later");
    awaitWaitingLoads(2);
    first.open();

    assertThat(joined.get(20, SECONDS)).isEqualTo("new");
    assertThat(watch.get()).isEqualTo("new");
  }

  @Test
  void aWriteThroughStoresNothingOverAnInvalidationThatIsStillQueued() {
    FaultProxy proxy = rig.closing(FaultProxy.to(rig.redis().port()));
    var pooled = new Config(); // One connection per call, so that a held call holds up no other.
    pooled.useSingleServer().setAddress(proxy.uri()).setConnectionMinimumIdleSize(4);
    TieredCache<String, String> cache = rig.node(node -> node.redisson(pooled)).cache();
    var replay = new AtomicReference<Interception>();

    cache.writeThrough(
        "k",
        () -> {
          rig.source.set("k", "newer");
          rig.redis().call("ACL", "SETUSER", "default", "-strlen");
          assertThat(cache.invalidate("k").isAcknowledged()).isFalse();
          // Only the plain invalidation is held: the write-through's last call names its
          // generations.
          replay.set(
              proxy.holdRequest(
                  Command.script("invalidate").and(Command.mentioning(":g:").negate())));
          replay.get().awaitHeld();
          rig.redis().call("ACL", "SETUSER", "default", "+strlen");
          return "older";
        });

    assertThat(cache.get("k")).isEqualTo("newer");
    replay.get().release();
  }

  @Test
  void anObservationHandlerThatThrowsStrandsNobody() throws Exception {
    ObservationRegistry observations = ObservationRegistry.create();
    observations
        .observationConfig()
        .observationHandler(
            new ObservationHandler<>() {
              @Override
              public boolean supportsContext(Observation.Context context) {
                return true;
              }

              @Override
              public void onStop(Observation.Context context) {
                throw new IllegalStateException("broken handler");
              }
            });
    TieredCache<String, String> cache =
        rig.node(node -> node.observationRegistry(observations)).cache();
    rig.source.set("k", "v");

    assertThat(cache.async().get("k").get(20, SECONDS)).isEqualTo("v");
    assertThat(cache.invalidate("k").isAcknowledged()).isTrue();
  }

  private void awaitWaitingLoads(int count) {
    eventually().until(() -> meters.get("l1l2.loads.waiting").gauge().value() == count);
  }
}
