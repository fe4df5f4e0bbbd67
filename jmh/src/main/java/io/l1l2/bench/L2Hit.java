package io.l1l2.bench;

import static io.l1l2.bench.contender.Contender.JETCACHE;
import static io.l1l2.bench.contender.Contender.JETCACHE_JEDIS;
import static io.l1l2.bench.contender.Contender.L1L2;
import static io.l1l2.bench.contender.Contender.REDISSON;
import static io.l1l2.bench.contender.Contender.REDISSON_POOLED;

import io.l1l2.bench.contender.CacheNode;
import io.l1l2.bench.contender.KeyType;
import io.l1l2.bench.contender.L1l2Node;
import io.l1l2.bench.contender.Role;
import io.l1l2.bench.suite.Case;
import io.l1l2.bench.suite.Group;
import io.l1l2.bench.suite.Metric;
import io.l1l2.bench.suite.Pace;
import io.l1l2.bench.suite.Target;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.ThreadParams;

/**
 * Reads that Redis answers, on a node whose L1 has no room. Each thread has keys of its own, so
 * that no read is saved by joining another.
 */
@SuppressWarnings("NullAway.Init")
public class L2Hit extends Fleet {
  public static final List<Group> GROUPS =
      List.of(
          Group.of(
              "l2",
              "L2 hit",
              Group.REMOTE_COSTS,
              alone("100 B", 100).run("get", JETCACHE, REDISSON),
              alone("100 B", 100).run("get", JETCACHE, REDISSON).delayed(),
              crowded("100 B", 100).run("get", JETCACHE_JEDIS, REDISSON, REDISSON_POOLED),
              crowded("100 B", 100).run("get", JETCACHE_JEDIS, REDISSON).delayed()),
          Group.of(
              "l2-sizes",
              "L2 hit by size of value",
              Group.REMOTE_COSTS,
              crowded("10 KB", 10_000).run("get", REDISSON).skipInQuickMode(),
              alone("1 MB", 1_000_000).run("get", REDISSON).skipInQuickMode()),
          Group.of(
              "l2-bulk",
              "getAll from L2",
              Group.REMOTE_COSTS,
              new Case("100 keys of 100 B, per key, 1 thread", L2Hit.class)
                  .pace(Pace.REMOTE)
                  .run("getAll", L1L2, JETCACHE_JEDIS, REDISSON)
                  .expect(Target.timesBestPeer(2)),
              new Case("100 keys of 100 B, per key, 48 threads", L2Hit.class)
                  .threads(48)
                  .pace(Pace.CROWDED)
                  .run("getAll", L1L2, JETCACHE, JETCACHE_JEDIS, REDISSON)
                  .expect(Target.timesBestPeer(2)),
              new Case("100 keys of 100 B, per key, 48 threads, L1 evicting", L2Hit.class)
                  .with("localSize", 100)
                  .threads(48)
                  .pace(Pace.CROWDED)
                  .run("getAll", L1L2, JETCACHE, JETCACHE_JEDIS, REDISSON)
                  .expect(Target.timesBestPeer(2))
                  .skipInQuickMode(),
              new Case("1,000 record keys, per key, 1 thread", L2Hit.class)
                  .with("keyType", KeyType.RECORD)
                  .pace(Pace.REMOTE)
                  .run("getThousand", L1L2, JETCACHE_JEDIS, REDISSON)
                  .skipInQuickMode()),
          Group.of(
                  "l2-more",
                  "L2 hit, the other sizes and threads",
                  Group.REMOTE_COSTS,
                  alone("10 KB", 10_000).run("get", REDISSON),
                  crowded("1 MB", 1_000_000).run("get", REDISSON))
              .onlyByName(),
          Group.of(
                  "setups-l2",
                  "Set-ups of the peers on an L2 hit",
                  Group.REMOTE_COSTS,
                  setups("1 thread", 1),
                  setups("64 threads", 64))
              .onlyByName());

  private static final int BATCH = 100;
  private static final int LARGE_BATCH = 1_000;
  private static final int MOST_KEYS = 6_400;
  private static final int MOST_BYTES = 32 << 20;

  /** With room for a few entries, every contender inserts and evicts. */
  @Param("0")
  public int localSize;

  private final LongAdder reads = new LongAdder();
  private CacheNode.TwoLevel node;
  private List<Object> keys;
  private long l1HitsBefore;

  /** The keys of one thread. */
  @State(Scope.Thread)
  public static class Share {
    private List<Object> keys;
    private List<Set<Object>> batches;
    private List<Set<Object>> largeBatches;
    private int turn;

    @Setup
    public void take(L2Hit benchmark, ThreadParams thread) {
      int size = benchmark.keys.size() / thread.getThreadCount();
      int first = size * thread.getThreadIndex();
      keys = benchmark.keyType.keys(first, first + size);
      batches = batchesOf(BATCH);
      largeBatches = batchesOf(LARGE_BATCH);
    }

    private List<Set<Object>> batchesOf(int size) {
      return IntStream.range(0, keys.size() / size)
          .mapToObj(i -> Set.copyOf(keys.subList(i * size, (i + 1) * size)))
          .toList();
    }
  }

  private static Case sized(String label, int bytes) {
    return new Case(label, L2Hit.class).with("valueBytes", bytes).pace(Pace.REMOTE);
  }

  private static Case alone(String size, int bytes) {
    return sized(size + ", 1 thread", bytes)
        .run("get", L1L2, JETCACHE_JEDIS)
        .expect(Target.atMost(1.15, Metric.TIME, Role.PEER, "the best peer's latency"));
  }

  private static Case crowded(String size, int bytes) {
    return sized(size + ", 64 threads", bytes)
        .threads(64)
        .pace(Pace.CROWDED)
        .run("get", L1L2, JETCACHE)
        .expect(Target.timesBestPeer(2));
  }

  private static Case setups(String label, int threads) {
    return sized(label, 100)
        .threads(threads)
        .run("get", JETCACHE, JETCACHE_JEDIS, REDISSON, REDISSON_POOLED);
  }

  @Override
  protected void start() {
    node = (CacheNode.TwoLevel) startNode(localSize);
    // A thread that rereads few keys would find them in L1 while the evicting thread is
    // descheduled.
    int least = threads() * (method().equals("get") ? 4 : LARGE_BATCH);
    keys = keyType.keys(0, Math.max(least, Math.min(MOST_KEYS, MOST_BYTES / valueBytes)));
    fill(node, keys);
  }

  @Override
  protected void prepare() {
    reads.reset();
    l1HitsBefore = ourL1Hits();
  }

  /** Caffeine evicts in the background, so even an L1 without room may answer now and then. */
  @Override
  protected void conclude() {
    checkRedisAnswered();
    check(loads() == 0, loads() + " reads went to the source");
    check(
        decodes() >= reads.sum() * 0.99,
        "Only " + decodes() + " of " + reads + " reads went to Redis");
    long l1Hits = ourL1Hits() - l1HitsBefore;
    check(l1Hits <= reads.sum() * 0.01, "L1 answered " + l1Hits + " of " + reads + " reads");
  }

  /** l1l2 constructs a decoded record again to protect its list, so decodes alone prove less. */
  private long ourL1Hits() {
    return node instanceof L1l2Node ours ? ours.cache().stats().l1Hits() : 0;
  }

  @Benchmark
  public Object get(Share share) {
    reads.increment();
    return node.get(share.keys.get(share.turn++ % share.keys.size()));
  }

  @Benchmark
  @OperationsPerInvocation(BATCH)
  public Object getAll(Share share) {
    reads.add(BATCH);
    return node.getAll(share.batches.get(share.turn++ % share.batches.size()));
  }

  @Benchmark
  @OperationsPerInvocation(LARGE_BATCH)
  public Object getThousand(Share share) {
    reads.add(LARGE_BATCH);
    return node.getAll(share.largeBatches.get(share.turn++ % share.largeBatches.size()));
  }
}
