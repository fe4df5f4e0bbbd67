package io.l1l2.bench;

import com.github.benmanes.caffeine.cache.Caffeine;
import io.l1l2.bench.contender.Contender;
import io.l1l2.bench.contender.NodeSpec;
import io.l1l2.bench.contender.Product;
import io.l1l2.bench.contender.Role;
import io.l1l2.bench.suite.Case;
import io.l1l2.bench.suite.Group;
import io.l1l2.bench.suite.Metric;
import io.l1l2.bench.suite.Pace;
import io.l1l2.bench.suite.Readings;
import io.l1l2.bench.suite.Target;
import io.l1l2.cache.TieredCaches;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.TearDown;

/**
 * Reads of more skewed keys than L1 holds, on one thread. Each read is timed by itself, so that the
 * hits can be told from the misses. A miss goes straight to the source, as it does in Caffeine.
 */
@SuppressWarnings("NullAway.Init")
public class EvictingHit extends Fleet {
  private static final Metric HIT = Metric.cost("ns/hit");
  private static final Metric MISS = Metric.cost("ns/miss");
  private static final Metric RATIO = new Metric("Hits, %", true);

  public static final List<Group> GROUPS =
      List.of(
          Group.of(
              "hit-evicting",
              "L1 hit while L1 is evicting",
              List.of(RATIO, MISS),
              evicting("Room for 10,000 of 100,000 keys", 100_000),
              evicting("Room for 10,000 of 12,000 keys", 12_000).skipInQuickMode()));

  private static final int SIZE = 10_000;

  @Param("100000")
  public int keyCount;

  private TieredCaches node;
  private Function<Object, @Nullable Product> cache;
  private Object[] keys;
  private boolean missed;
  private long hits;
  private long hitNanos;
  private long missNanos;

  private static Case evicting(String label, int keyCount) {
    return new Case(label, EvictingHit.class)
        .with("keyCount", keyCount)
        .pace(new Pace(8, 8, 500))
        .headline(HIT)
        .run("get", Contender.L1L2, Contender.CAFFEINE)
        .expect(
            Target.times(2, Role.BASELINE, "Caffeine"),
            Target.atMost(1.01, RATIO, Role.BASELINE, "our hit ratio for Caffeine's"));
  }

  @Override
  protected void start() {
    keys = keyType.skewed(keyCount, 1 << 21);
    node = TieredCaches.builder().localOnly().build();
    cache =
        contender == Contender.L1L2
            ? node.define("products", keyType.type(), Product.class)
                    .localOnly()
                    .localMaximumSize(SIZE)
                    .build(this::load)
                ::get
            : Caffeine.newBuilder()
                    .maximumSize(SIZE)
                    .expireAfterWrite(NodeSpec.TTL)
                    .recordStats()
                    .build(this::load)
                ::get;
  }

  private Product load(Object unusedKey) {
    missed = true;
    return source.load();
  }

  @TearDown
  public void closeNode() {
    node.close();
  }

  @Override
  protected void prepare() {
    hits = 0;
    hitNanos = 0;
    missNanos = 0;
  }

  @Override
  protected void conclude() {
    check(loads() > 0, "Nothing was evicted");
    Readings.report(HIT, (double) hitNanos / hits);
    Readings.report(MISS, (double) missNanos / loads());
    Readings.report(RATIO, 100.0 * hits / (hits + loads()));
  }

  /** The second interval is empty, and so is what the timing itself adds to the first. */
  @Benchmark
  public @Nullable Object get(Cursor cursor) {
    Object key = cursor.next(keys);
    missed = false;
    long before = System.nanoTime();
    Product value = cache.apply(key);
    long after = System.nanoTime();
    long nanos = (after - before) - (System.nanoTime() - after);
    if (missed) {
      missNanos += nanos;
    } else {
      hitNanos += nanos;
      hits++;
    }
    return value;
  }
}
