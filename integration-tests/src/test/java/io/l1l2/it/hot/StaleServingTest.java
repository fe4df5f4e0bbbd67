package io.l1l2.it.hot;

import static io.l1l2.it.Rig.eventually;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.l1l2.cache.CacheDefinition;
import io.l1l2.cache.CacheLoadException;
import io.l1l2.cache.Read;
import io.l1l2.cache.TieredCache;
import io.l1l2.it.Rig;
import io.l1l2.testkit.Gate;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class StaleServingTest {
  @RegisterExtension final Rig rig = new Rig();
  private final AtomicBoolean failing = new AtomicBoolean();

  @Test
  void byDefaultAnExpiredValueIsNeverServed() {
    TieredCache<String, String> cache = expired(new Probe(rig), definition -> definition);
    failing.set(true);

    assertThatThrownBy(() -> cache.get("k")).isInstanceOf(CacheLoadException.class);
    assertThat(cache.getIfPresent("k")).isNull();
  }

  @Test
  void staleWhileRevalidateAnswersAtOnceAndReloadsOnce() {
    var node = new Probe(rig);
    TieredCache<String, String> cache = expired(node, d -> d.staleWhileRevalidate(ofSeconds(60)));
    Gate reload = rig.source.pauseNextLoad("k");

    assertThat(cache.read("k")).isEqualTo(new Read<>("old", Read.Level.L1, ofSeconds(10), true));
    reload.awaitArrival();
    assertThat(cache.getAll(List.of("k"))).containsEntry("k", "old");
    assertThat(cache.async().get("k").join()).isEqualTo("old");
    assertThat(node.meter("l1l2.stale.reads")).isEqualTo(3);
    reload.open();

    eventually().until(() -> "new".equals(cache.get("k")));
    assertThat(cache.read("k").stale()).isFalse();
    assertThat(rig.source.loads()).isEqualTo(2);
  }

  @Test
  void pastItsWindowStaleWhileRevalidateWaits() {
    TieredCache<String, String> cache =
        expired(new Probe(rig), d -> d.staleWhileRevalidate(ofSeconds(9)));

    assertThat(cache.get("k")).isEqualTo("new");
  }

  @Test
  void staleIfErrorServesUpToItsGreatestAge() {
    var node = new Probe(rig);
    TieredCache<String, String> cache = expired(node, d -> d.staleIfError(ofSeconds(60)));
    failing.set(true);

    assertThat(cache.read("k")).isEqualTo(new Read<>("old", Read.Level.L1, ofSeconds(10), true));
    assertThat(cache.async().get("k").join()).isEqualTo("old");
    assertThat(node.meter("l1l2.stale.reads")).isEqualTo(2);
    assertThatThrownBy(() -> cache.maxAge(ofSeconds(9)).get("k")).hasRootCauseMessage("down");
    assertThatThrownBy(() -> cache.fromSource().get("k")).hasRootCauseMessage("down");
    assertThat(cache.getAll(List.of("k"))).containsEntry("k", "old");

    node.advance(ofSeconds(50));
    assertThatThrownBy(() -> cache.get("k")).hasRootCauseMessage("down");
  }

  @Test
  void staleIfErrorCoversAnOpenBreaker() {
    TieredCache<String, String> cache =
        expired(new Probe(rig), d -> d.staleIfError(ofSeconds(60)).circuitBreaker(1, ofHours(1)));
    failing.set(true);

    assertThat(cache.get("k")).isEqualTo("old");
    assertThat(cache.get("k")).isEqualTo("old");
    assertThat(cache.stats().rejectedLoads()).isEqualTo(1);
  }

  @Test
  void staleIfErrorDoesNotBringBackAValueThatALaterLoadFoundDeleted() {
    TieredCache<String, String> cache =
        expired(new Probe(rig), d -> d.staleIfError(ofSeconds(60)).absentTtl(Duration.ZERO));
    rig.source.delete("k");
    assertThat(cache.get("k")).isNull();

    failing.set(true);

    assertThatThrownBy(() -> cache.get("k")).hasRootCauseMessage("down");
  }

  @Test
  void aSoftTimeoutAnswersWithTheExpiredValueWhileTheLoadFinishes() {
    var node = new Probe(rig);
    TieredCache<String, String> cache =
        expired(node, d -> d.softTimeout(ofMillis(20), ofSeconds(60)));
    Gate reload = rig.source.pauseNextLoad("k");

    assertThat(cache.read("k")).isEqualTo(new Read<>("old", Read.Level.L1, ofSeconds(10), true));
    assertThat(cache.get("k")).isEqualTo("old");
    assertThat(node.meter("l1l2.stale.reads")).isEqualTo(2);
    reload.open();

    eventually().until(() -> "new".equals(cache.getIfPresent("k")));
    assertThat(rig.source.loads()).isEqualTo(2);
  }

  @Test
  void aValueInvalidatedDuringTheFailingLoadIsNotServed() {
    var node = new Probe(rig);
    TieredCache<String, String> cache = expired(node, d -> d.staleIfError(ofSeconds(60)));

    assertThatThrownBy(
            () ->
                cache.get(
                    "k",
                    key -> {
                      cache.clear();
                      throw new IOException("down");
                    }))
        .hasRootCauseMessage("down");
  }

  /** A cache that holds "old", loaded ten seconds ago and expired in both levels. */
  private TieredCache<String, String> expired(
      Probe node, UnaryOperator<CacheDefinition<String, String>> settings) {
    TieredCache<String, String> cache =
        settings
            .apply(node.define().ttl(ofMillis(1)))
            .build(
                key -> {
                  if (failing.get()) {
                    throw new IOException("down");
                  }
                  return rig.source.load(key);
                });
    rig.source.set("k", "old");
    cache.get("k");
    rig.source.set("k", "new");
    node.advance(ofSeconds(10));
    eventually().until(() -> rig.redis().strings("KEYS", "*" + Rig.CACHE + ":k").isEmpty());
    return cache;
  }
}
