package io.l1l2.it.hot;

import static io.l1l2.it.Rig.eventually;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.l1l2.cache.CacheStats;
import io.l1l2.cache.Read;
import io.l1l2.cache.TieredCache;
import io.l1l2.cache.TieredCaches;
import io.l1l2.cache.Watch;
import io.l1l2.it.Rig;
import io.l1l2.testkit.Gate;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class HandlesTest {
  @RegisterExtension final Rig rig = new Rig();
  private final List<String> heard = new CopyOnWriteArrayList<>();

  @ParameterizedTest
  @EnumSource
  void aListenerFiresWithNoReaderAndNoHint(Write write) {
    var node = new Probe(rig);
    TieredCaches writer = rig.node().caches();
    rig.source.set("k", "old");
    Watch<String> watch =
        Write.tagged(node.define(), Rig.CACHE).build(rig.source).watch("k").onChange(heard::add);
    node.proxy().dropMessages();

    rig.source.set("k", "new");
    write.invalidate(writer, Rig.CACHE);

    eventually().until(() -> !heard.isEmpty());
    assertThat(heard).containsExactly("new");
    assertThat(watch.get()).isEqualTo("new");
  }

  @Test
  void aListenerHearsOfDeletionAndCreationButNotOfAnEqualValue() {
    TieredCache<String, String> cache = new Probe(rig).define().build(rig.source);
    rig.source.set("k", "1");
    Watch<String> watch = cache.watch("k").onChange(heard::add);

    cache.invalidate("k");
    assertThat(watch.get()).isEqualTo("1");
    Probe.steadily(heard::isEmpty);
    rig.source.delete("k");
    cache.invalidate("k");
    eventually().until(() -> heard.size() == 1);
    rig.source.set("k", "2");
    cache.put("k", "2");

    assertThat(watch.get()).isEqualTo("2");
    eventually().until(() -> heard.size() == 2);
    assertThat(heard).containsExactly(null, "2");
  }

  @Test
  void slowAndThrowingListenersHarmNobodyElse() {
    TieredCache<String, String> cache = new Probe(rig).define().build(rig.source);
    Gate gate = rig.closing(new Gate());
    List<String> heardSlowly = new CopyOnWriteArrayList<>();
    var throwings = new AtomicInteger();
    cache
        .watch("k")
        .onChange(
            value -> {
              heardSlowly.add(value);
              assertThat(catchThrowable(gate::pass)).isNull();
            })
        .onChange(
            value -> {
              throwings.incrementAndGet();
              throw new IllegalStateException("A listener's own fault");
            })
        .onChange(heard::add);

    for (int i = 1; i <= 3; i++) {
      int changes = i;
      rig.source.set("k", "v" + i);
      cache.invalidate("k");
      eventually().until(() -> heard.size() == changes && throwings.get() == changes);
      gate.awaitArrival();
    }
    gate.open();

    eventually().until(() -> heardSlowly.size() == 2);
    assertThat(heardSlowly).containsExactly("v1", "v3");
  }

  @Test
  void anUnreadHandleIsRefreshedAndNeverEvicted() {
    var node = new Probe(rig);
    TieredCache<String, String> cache =
        node.define()
            .ttl(ofSeconds(1000))
            .ttlJitter(0)
            .localMaximumSize(10)
            .bulkLoader(Probe::echo)
            .build(rig.source);
    rig.source.set("k", "1");
    Watch<String> watch = cache.watch("k").onChange(heard::add);
    cache.getAll(Probe.keys("other", 0, 500));
    assertThat(cache.stats().refreshes()).isZero();
    assertThat(cache.read("k").level()).isEqualTo(Read.Level.L1);

    rig.source.set("k", "2");
    node.advance(ofSeconds(950));

    eventually().until(() -> heard.contains("2"));
    CacheStats before = cache.stats();
    assertThat(watch.get()).isEqualTo("2");
    assertThat(cache.stats().l1Hits()).isEqualTo(before.l1Hits());
    assertThat(cache.stats().misses()).isEqualTo(before.misses());
  }

  @Test
  void aHandleRecoversAfterItsSourceFailed() {
    var failing = new AtomicBoolean();
    TieredCache<String, String> cache =
        new Probe(rig)
            .define()
            .build(
                key -> {
                  if (failing.get()) {
                    throw new IOException("down");
                  }
                  return rig.source.load(key);
                });
    cache.watch("k").onChange(heard::add);
    failing.set(true);
    rig.source.set("k", "v");
    cache.invalidate("k");
    eventually().until(() -> cache.stats().refreshFailures() >= 2);

    failing.set(false);

    eventually().until(() -> heard.contains("v"));
  }

  @Test
  void closingStopsTheWorkOfThatHandleOnly() {
    var node = new Probe(rig);
    TieredCache<String, String> cache = node.define().build(rig.source);
    Watch<String> first = cache.watch("k").onChange(value -> heard.add("first"));
    Watch<String> second = cache.watch("k").onChange(value -> heard.add("second"));
    assertThat(node.meter("l1l2.keys.watched")).isEqualTo(1);

    first.close();
    rig.source.set("k", "v");
    cache.invalidate("k");
    eventually().until(() -> !heard.isEmpty());
    second.close();
    int loads = rig.source.loads();
    cache.invalidate("k");

    Probe.steadily(() -> rig.source.loads() == loads);
    assertThat(heard).containsExactly("second");
    assertThat(node.meter("l1l2.keys.watched")).isZero();
    assertThatThrownBy(first::get).isInstanceOf(IllegalStateException.class);
  }
}
