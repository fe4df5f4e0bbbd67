package io.l1l2.it.api;

import static io.l1l2.it.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.l1l2.cache.TieredCache;
import io.l1l2.it.Rig;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ObservationsTest {
  @RegisterExtension final Rig rig = new Rig();
  private final ObservationRegistry registry = ObservationRegistry.create();
  private final List<String> stopped = new CopyOnWriteArrayList<>();

  @BeforeEach
  void recordObservations() {
    registry
        .observationConfig()
        .observationHandler(
            new ObservationHandler<>() {
              @Override
              public boolean supportsContext(Observation.Context context) {
                return context.getName().startsWith("l1l2.");
              }

              @Override
              public void onStop(Observation.Context context) {
                var parent = context.getParentObservation();
                var tag = context.getLowCardinalityKeyValues().iterator().next();
                stopped.add(
                    "%s %s=%s in %s%s"
                        .formatted(
                            context.getName(),
                            tag.getKey(),
                            tag.getValue(),
                            parent == null ? "nothing" : parent.getContextView().getName(),
                            context.getError() == null ? "" : " failed"));
              }
            });
  }

  @ParameterizedTest
  @EnumSource
  void loadsAndRedisCallsAreChildrenOfTheCallersObservationAndHitsAreNotObserved(Api api) {
    TieredCache<String, String> cache =
        api.of(
            rig.node(builder -> builder.observationRegistry(registry))
                .define()
                .build(key -> registry.getCurrentObservation().getContextView().getName()));

    Observation.createNotStarted("request", registry)
        .observe(
            () -> {
              assertThat(cache.get("k")).isEqualTo("l1l2.source.call");
              assertThat(cache.get("k")).isEqualTo("l1l2.source.call");
              cache.invalidate("k");
              assertThatThrownBy(
                  () ->
                      cache.get(
                          "k",
                          key -> {
                            throw new IOException();
                          }));
            });

    assertThat(stopped)
        .containsExactly(
            "l1l2.redis.call operation=read in request",
            "l1l2.source.call cache=values in request",
            "l1l2.redis.call operation=invalidate in request",
            "l1l2.redis.call operation=read in request",
            "l1l2.source.call cache=values in request failed");
    assertThat(registry.getCurrentObservation()).isNull();
  }

  @Test
  void anInvalidationThatQueuesIsObservedAsAFailure() {
    Rig.TestNode node = rig.node(builder -> builder.observationRegistry(registry));
    TieredCache<String, String> cache = node.cache();
    node.proxy().refuse();
    node.proxy().cut();
    eventually().until(() -> node.caches().stats().shardsDown() > 0);

    assertThat(cache.invalidate("k").isAcknowledged()).isFalse();

    node.proxy().heal();
    assertThat(stopped).containsExactly("l1l2.redis.call operation=invalidate in nothing failed");
  }
}
