package io.l1l2.bench;

import static io.l1l2.bench.contender.Contender.CAFFEINE;
import static io.l1l2.bench.contender.Contender.JETCACHE;
import static io.l1l2.bench.contender.Contender.L1L2;
import static io.l1l2.bench.contender.Contender.REDISSON;

import io.l1l2.bench.contender.CacheNode;
import io.l1l2.bench.contender.Role;
import io.l1l2.bench.suite.Case;
import io.l1l2.bench.suite.Group;
import io.l1l2.bench.suite.Metric;
import io.l1l2.bench.suite.Pace;
import io.l1l2.bench.suite.Readings;
import io.l1l2.bench.suite.Target;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;

/**
 * What an entry costs in memory. The heap figure is the cache's own share: the keys exist
 * beforehand, and all entries hold the same value. The Redis figure includes key and value.
 */
@SuppressWarnings("NullAway.Init")
public class Footprint extends Fleet {
  private static final Metric HEAP = Metric.cost("heap B/entry");
  private static final Metric REDIS = Metric.cost("Redis B/entry");

  public static final List<Group> GROUPS =
      List.of(
          Group.of(
              "memory",
              "Memory per entry",
              List.of(REDIS),
              footprint("10,000 entries", 10_000),
              footprint("100,000 entries", 100_000).skipInQuickMode(),
              footprint("10,000 entries, L1 full", 10_000).with("full", true)));

  private static final int BATCH = 500;

  @Param("100000")
  public int entries;

  /** Whether the entries bring L1 to its bound, from when l1l2 also keeps them in Caffeine. */
  @Param("false")
  public boolean full;

  private CacheNode node;
  private List<Object> keys;
  private double heapBytes;
  private double redisBytes;

  private static Case footprint(String label, int entries) {
    return new Case(label, Footprint.class)
        .with("entries", entries)
        .pace(new Pace(0, 1, 1))
        .measuresHeap()
        .headline(HEAP)
        .run("readAll", L1L2, CAFFEINE, JETCACHE, REDISSON)
        .expect(Target.atMost(1, HEAP, Role.PEER, "the best peer"));
  }

  @Override
  protected boolean needsImmutableList() {
    return true;
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  protected void start() {
    keys = keyType.keys(0, entries);
    node = startNode(entries + (full ? BATCH : entries / 4));
    fill(node, keyType.keys(-BATCH, 0)); // Loads classes and scripts, and creates the shards.
    heapBytes = -usedHeap();
    redisBytes = -usedRedis();
    fill(node, keys);
    heapBytes += usedHeap();
    redisBytes += usedRedis();
    check(node.get(keys.get(0)) == node.get(keys.get(1)), "Entries hold values of their own");
    if (node instanceof CacheNode.TwoLevel) {
      var other = (CacheNode.TwoLevel) startNode(0);
      Set<Object> last = Set.copyOf(keys.subList(entries - BATCH, entries));
      long loads = source.loads();
      check(other.getAll(last).size() == BATCH && source.loads() == loads, "Redis lacks keys");
    }
  }

  @Override
  protected void conclude() {
    checkOnlyL1Hits();
    Readings.report(HEAP, heapBytes / entries);
    if (node instanceof CacheNode.TwoLevel) {
      Readings.report(REDIS, redisBytes / entries);
    }
  }

  /** Shows that L1 holds every entry. Its time is not reported. */
  @Benchmark
  public void readAll() {
    keys.forEach(node::get);
  }

  /** Leaves out the clients' buffers, which the bulk writes have grown. */
  private double usedRedis() {
    return redisInfo("used_memory") - redisInfo("mem_clients_normal");
  }

  /** The pause lets writes that nobody waits for, and maintenance, come to an end. */
  static double usedHeap() {
    LockSupport.parkNanos(Duration.ofMillis(300).toNanos());
    System.gc();
    return (double) ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }
}
