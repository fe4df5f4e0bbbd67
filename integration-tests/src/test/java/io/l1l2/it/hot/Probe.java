package io.l1l2.it.hot;

import static io.l1l2.it.Rig.eventually;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.cache.CacheDefinition;
import io.l1l2.cache.HotKey;
import io.l1l2.cache.TieredCache;
import io.l1l2.cache.TieredCaches;
import io.l1l2.cache.TieredCachesBuilder;
import io.l1l2.it.Rig;
import io.l1l2.testkit.FaultProxy;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A node with meters, whose clock stands still until the test moves it. */
final class Probe {
  private final AtomicLong clock;
  private final SimpleMeterRegistry meters = new SimpleMeterRegistry();
  private final Rig.TestNode node;

  Probe(Rig rig) {
    this(rig, new AtomicLong(), builder -> {});
  }

  Probe(Rig rig, AtomicLong clock, Consumer<TieredCachesBuilder> settings) {
    this.clock = clock;
    node = rig.node(builder -> settings.accept(builder.clock(clock::get).meterRegistry(meters)));
  }

  /** Its L1 stays trusted however far the test moves the clock between two heartbeats. */
  CacheDefinition<String, String> define() {
    return node.define().localTtl(ofDays(1));
  }

  TieredCaches caches() {
    return node.caches();
  }

  FaultProxy proxy() {
    return node.proxy();
  }

  Duration now() {
    return Duration.ofNanos(clock.get());
  }

  void advance(Duration time) {
    clock.addAndGet(time.toNanos());
  }

  /** The value of a counter or gauge. */
  long meter(String name, String... tags) {
    return (long) meters.get(name).tags(tags).meter().measure().iterator().next().getValue();
  }

  int meterCount() {
    return (int)
        meters.getMeters().stream().filter(meter -> meter.getId().getTag("cache") != null).count();
  }

  /** Reads a key often enough to make it hot. */
  static void heat(TieredCache<String, String> cache, String key) {
    for (int i = 0; i < 20_000; i++) {
      cache.get(key);
    }
    assertThat(cache.hotKeys()).extracting(HotKey::key).contains(key);
  }

  /** Checks that something stays true over several rounds of a node's background upkeep. */
  static void steadily(Callable<Boolean> condition) {
    var broken = new AtomicBoolean();
    eventually()
        .during(ofMillis(200))
        .until(
            () -> {
              broken.compareAndSet(false, !condition.call());
              return true;
            });
    assertThat(broken).as("the condition was broken").isFalse();
  }

  static List<String> keys(String prefix, int from, int to) {
    return IntStream.range(from, to).mapToObj(i -> prefix + i).toList();
  }

  /** A bulk load's result in which each key is its own value. */
  static Map<String, String> echo(Set<? extends String> keys) {
    return keys.stream().collect(Collectors.toMap(key -> key, key -> key));
  }
}
