package io.l1l2.bench;

import static io.l1l2.bench.contender.Contender.CAFFEINE;
import static io.l1l2.bench.contender.Contender.HAZELCAST;
import static io.l1l2.bench.contender.Contender.JETCACHE;
import static io.l1l2.bench.contender.Contender.L1L2;
import static io.l1l2.bench.contender.Contender.MAP;
import static io.l1l2.bench.contender.Contender.REDISSON;
import static io.l1l2.bench.contender.Contender.REDISSON_LFU;
import static io.l1l2.bench.contender.Contender.REDISSON_LRU;
import static io.l1l2.bench.contender.Contender.REDISSON_UNBOUNDED;

import io.l1l2.bench.contender.CacheNode;
import io.l1l2.bench.contender.KeyType;
import io.l1l2.bench.contender.Product;
import io.l1l2.bench.contender.Role;
import io.l1l2.bench.suite.Case;
import io.l1l2.bench.suite.Group;
import io.l1l2.bench.suite.Pace;
import io.l1l2.bench.suite.Target;
import java.time.Duration;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;

/** Reads of skewed keys from an L1 that is 80% full. */
@SuppressWarnings("NullAway.Init")
public class L1Hit extends Fleet {
  public static final List<Group> GROUPS =
      List.of(
          Group.of(
              "hit",
              "L1 hit",
              Group.LOCAL_COSTS,
              hit("String keys, 1 thread", 1).run("get", REDISSON, REDISSON_UNBOUNDED, MAP),
              hit("String keys, 2 threads", 2).run("get", REDISSON)),
          Group.of(
              "hit-keys",
              "L1 hit by key type and threads",
              Group.LOCAL_COSTS,
              hit("Long keys, 1 thread", 1).with("keyType", KeyType.LONG).skipInQuickMode(),
              hit("Record keys, 2 threads", 2).with("keyType", KeyType.RECORD).skipInQuickMode(),
              hit("String keys, 64 threads", 64)
                  .run("get", REDISSON)
                  .pace(new Pace(4, 6, 1_000))
                  .skipInQuickMode()),
          Group.of(
              "hit-sizes",
              "L1 hit by number of entries",
              Group.LOCAL_COSTS,
              hit("1,000 entries, 1 thread", 1).with("entries", 1_000).skipInQuickMode(),
              hit("1,000,000 entries, 1 thread", 1, 6)
                  .with("entries", 1_000_000)
                  .run("get", MAP)
                  .skipInQuickMode()),
          Group.of(
              "hit-views",
              "L1 hit by async() and getAll",
              Group.LOCAL_COSTS,
              view("async(), 1 thread", "getAsync"),
              view("getAll of 100 keys, per key, 1 thread", "getAll")),
          Group.of(
                  "setups-l1",
                  "Set-ups of Redisson on an L1 hit",
                  Group.LOCAL_COSTS,
                  setups("1 thread", 1),
                  setups("2 threads", 2))
              .onlyByName());

  private static final int BATCH = 100;

  /** Longer than {@code localTtl}, so that it includes renewals. */
  private static final Duration WARM_UP_ALONE = Duration.ofSeconds(7);

  @Param("10000")
  public int entries;

  private CacheNode node;
  private Object[] keys;
  private Set<Object>[] batches;

  private static Case hit(String label, int threads) {
    return hit(label, threads, 10);
  }

  private static Case hit(String label, int threads, int timesBestPeer) {
    return new Case(label, L1Hit.class)
        .threads(threads)
        .run("get", L1L2, CAFFEINE, JETCACHE, REDISSON_LRU, HAZELCAST)
        .expect(
            Target.timesBestPeer(timesBestPeer),
            Target.times(2, Role.BASELINE, "Caffeine"),
            Target.noAllocation());
  }

  private static Case view(String label, String method) {
    return new Case(label, L1Hit.class)
        .run(method, L1L2, JETCACHE, REDISSON_LRU, HAZELCAST)
        .expect(Target.timesBestPeer(5));
  }

  private static Case setups(String label, int threads) {
    return new Case(label, L1Hit.class)
        .threads(threads)
        .run("get", REDISSON, REDISSON_LRU, REDISSON_LFU, REDISSON_UNBOUNDED);
  }

  @Override
  @SuppressWarnings("unchecked") // An array of a generic type.
  protected void start() {
    node = startNode(entries + entries / 4);
    fill(node, keyType.keys(0, entries));
    keys = keyType.skewed(entries, Math.max(1 << 16, Integer.highestOneBit(entries) * 2));
    Iterator<Object> draws = Arrays.asList(keys).iterator();
    batches = (Set<Object>[]) new Set<?>[128];
    for (int i = 0; i < batches.length; i++) {
      batches[i] = new LinkedHashSet<>();
      while (batches[i].size() < BATCH) {
        batches[i].add(draws.next());
      }
    }
    System.gc(); // A service's entries are in the old generation.
    if (threads() > Runtime.getRuntime().availableProcessors()) {
      warmUpAlone();
    }
  }

  /** Beside many busy threads, the JIT compiler may need longer than the whole benchmark. */
  private void warmUpAlone() {
    long end = System.nanoTime() + WARM_UP_ALONE.toNanos();
    while (end - System.nanoTime() > 0) {
      for (Object key : keys) {
        check(node.get(key) != null, "A read found nothing");
      }
    }
  }

  @Override
  protected void conclude() {
    checkOnlyL1Hits();
  }

  @Benchmark
  public Object get(Cursor cursor) {
    return node.get(cursor.next(keys));
  }

  @Benchmark
  public Object getAsync(Cursor cursor) {
    return ((CacheNode.WithViews) node).getAsync(cursor.next(keys));
  }

  @Benchmark
  @OperationsPerInvocation(BATCH)
  public Object getAll(Cursor cursor) {
    Map<Object, Product> values = ((CacheNode.WithViews) node).getAll(cursor.next(batches));
    check(values.size() == BATCH, "getAll left keys out");
    return values;
  }
}
