package io.l1l2.it.hot;

import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.cache.TieredCache;
import io.l1l2.it.Rig;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class UnknownKeysTest {
  private static final int BATCH = 250;

  @RegisterExtension final Rig rig = new Rig();

  @Test
  void theKeyFilterAnswersWithNoIo() {
    var node = new Probe(rig);
    TieredCache<String, String> cache =
        node.define().keyFilter(key -> key.startsWith("real")).build(rig.source);
    long reads = readsOfRedis();

    assertThat(cache.get("bogus")).isNull();
    assertThat(cache.async().get("bogus").join()).isNull();
    assertThat(cache.getAll(List.of("x", "y"))).isEmpty();

    assertThat(readsOfRedis()).isEqualTo(reads);
    assertThat(rig.source.loads()).isZero();
    assertThat(cache.stats().localSize()).isZero();
    assertThat(node.meter("l1l2.keys.filtered")).isEqualTo(4);
    cache.get("real");
    assertThat(readsOfRedis()).isGreaterThan(reads);
    rig.source.set("new", "v");
    assertThat(cache.fromSource().get("new")).isEqualTo("v");
  }

  @Test
  void theKeyFilterAnswersAKeyPastTheSizeLimitToo() {
    TieredCache<String, String> cache =
        new Probe(rig).define().keyFilter(key -> key.length() < 20).build(rig.source);

    assertThat(cache.get("x".repeat(100_000))).isNull();
  }

  @Test
  void aFloodFillsNeitherLevelAndDisplacesNoRealKey() {
    flood(20_000, 500, 2_000);
  }

  @Tag("soak")
  @Test
  void aMillionUnknownKeysLeaveTheHeapBounded() {
    assertThat(flood(1_000_000, 10_000, 20_000)).isLessThan(16 << 20);
  }

  /** Returns how much the heap grew. */
  private long flood(int unknownKeys, int maxAbsent, int realKeys) {
    var node = new Probe(rig);
    int batches = unknownKeys / BATCH;
    TieredCache<String, String> control = warmed(node, "control", maxAbsent, realKeys);
    double undisturbed = hitRatio(control, realKeys, batches, batch -> {});
    TieredCache<String, String> cache = warmed(node, "flooded", maxAbsent, realKeys);
    long heap = heap();
    long redisBytes = rig.redis().infoNumber("used_memory");
    var mostKeys = new AtomicLong();
    var mostBytes = new AtomicLong();

    double during =
        hitRatio(
            cache,
            realKeys,
            batches,
            batch -> {
              assertThat(cache.getAll(Probe.keys("unknown", batch * BATCH, (batch + 1) * BATCH)))
                  .isEmpty();
              if (batch % 10 == 9) {
                mostKeys.accumulateAndGet(liveUnknownKeys(), Math::max);
              }
              mostBytes.accumulateAndGet(
                  rig.redis().infoNumber("used_memory") - redisBytes, Math::max);
            });

    long growth = heap() - heap;
    System.out.printf(
        "%d unknown keys: L1 hit ratio %.2f%% without them, %.2f%% with;"
            + " heap +%d KiB; Redis at most +%d keys, +%d KiB%n",
        unknownKeys, undisturbed, during, growth >> 10, mostKeys.get(), mostBytes.get() >> 10);
    assertThat(during).isGreaterThan(undisturbed - 2);
    assertThat(cache.stats().localSize()).isLessThanOrEqualTo(realKeys / 2 + maxAbsent);
    // Markers of two budget periods can be alive at once, and leases are freed after the read.
    assertThat(mostKeys.get()).isBetween(1L, 2L * maxAbsent + 8 * BATCH);
    assertThat(mostBytes.get()).isLessThan(16 << 20);
    assertThat(node.meter("l1l2.absences.unstored", "cache", "flooded"))
        .isGreaterThan(unknownKeys / 2);
    return growth;
  }

  /** A cache whose L1 has room for half of the real keys, and has learnt which are popular. */
  private TieredCache<String, String> warmed(Probe node, String name, int maxAbsent, int realKeys) {
    TieredCache<String, String> cache =
        node.caches()
            .define(name, String.class, String.class)
            .localMaximumSize(realKeys / 2)
            .maxAbsentEntries(maxAbsent)
            .bulkLoader(
                keys ->
                    Probe.echo(
                        keys.stream()
                            .filter(key -> key.startsWith("real"))
                            .collect(Collectors.toSet())))
            .build();
    cache.getAll(Probe.keys("real", 0, realKeys));
    hitRatio(cache, realKeys, 5 * realKeys / BATCH, batch -> {});
    return cache;
  }

  /**
   * The percentage of seeded, skewed reads of real keys that L1 answers, with other work in
   * between.
   */
  private double hitRatio(
      TieredCache<String, String> cache, int realKeys, int batches, Consumer<Integer> between) {
    var random = new SplittableRandom(batches);
    long hits = cache.stats().l1Hits();
    for (int batch = 0; batch < batches; batch++) {
      between.accept(batch);
      cache.getAll(
          random.doubles(BATCH).mapToObj(x -> "real" + ((int) Math.pow(realKeys, x) - 1)).toList());
    }
    return 100.0 * (cache.stats().l1Hits() - hits) / batches / BATCH;
  }

  /** The read script, unlike the heartbeat, looks into hashes. */
  private long readsOfRedis() {
    // Each heartbeat reads the head, which exists. A read of an unknown key finds nothing.
    return rig.redis().infoNumber("keyspace_misses");
  }

  /** DBSIZE would also count expired keys that Redis has not reclaimed yet. */
  private long liveUnknownKeys() {
    return rig.redis().number("EVAL", "return #redis.call('KEYS', '*:unknown*')", "0");
  }

  private static long heap() {
    ManagementFactory.getMemoryMXBean().gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }
}
