package io.l1l2.bench;

import static io.l1l2.bench.contender.Contender.JETCACHE;
import static io.l1l2.bench.contender.Contender.L1L2;
import static io.l1l2.bench.contender.Contender.REDISSON;
import static io.l1l2.bench.contender.Contender.SHARED_CAFFEINE;

import io.l1l2.bench.contender.CacheNode;
import io.l1l2.bench.contender.Product;
import io.l1l2.bench.contender.Role;
import io.l1l2.bench.suite.Case;
import io.l1l2.bench.suite.Group;
import io.l1l2.bench.suite.Metric;
import io.l1l2.bench.suite.Pace;
import io.l1l2.bench.suite.Readings;
import io.l1l2.bench.suite.Target;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.HdrHistogram.Recorder;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.ThreadParams;

/**
 * A service: four nodes of 16 threads, skewed keys, one invalidation in 1,000 operations, and a
 * source that takes 2 ms. The peers' local TTL is 5 s, which is l1l2's bound on staleness.
 */
@SuppressWarnings("NullAway.Init")
public class Mix extends Fleet {
  private static final Metric P999 = Metric.cost("Read p99.9, µs");
  private static final Metric COMMANDS = Metric.cost("Redis commands per 1,000 ops");
  private static final Metric LOADS = Metric.cost("Loads per 1,000 ops");

  public static final List<Group> GROUPS =
      List.of(
          Group.of(
              "mix",
              "A service-like mix",
              List.of(P999, COMMANDS, LOADS, Metric.REDIS_CPU),
              service(),
              service().delayed()));

  private static final int NODES = 4;
  private static final int KEYS = 8_000;
  private static final int OPERATIONS_PER_WRITE = 1_000;
  private static final int READS_PER_SAMPLE = 64;

  private final Recorder latencies = new Recorder(Duration.ofMinutes(1).toNanos(), 2);
  private final LongAdder writes = new LongAdder();
  private List<CacheNode> nodes;
  private Object[] keys;

  /** A thread of the service, which stays on one node. */
  @State(Scope.Thread)
  public static class Worker {
    private CacheNode.Invalidating node;

    @Setup
    public void join(Mix mix, ThreadParams thread) {
      node = (CacheNode.Invalidating) mix.nodes.get(thread.getThreadIndex() % mix.nodes.size());
    }
  }

  private static Case service() {
    return new Case("4 nodes, 64 threads", Mix.class)
        .threads(64)
        .pace(new Pace(18, 8, 1_250)) // Measures two local TTLs, or one in quick mode.
        .run("serve", L1L2, JETCACHE, REDISSON, SHARED_CAFFEINE)
        .expect(Target.times(0.95, Role.CONTEXT, "one Caffeine for all nodes"));
  }

  @Override
  protected void start() {
    nodes =
        Stream.generate(() -> startNode(10_000, Duration.ofSeconds(5)))
            .limit(contender == SHARED_CAFFEINE ? 1 : NODES)
            .toList();
    fill(nodes.get(0), keyType.keys(0, KEYS));
    keys = keyType.skewed(KEYS, 1 << 18);
    source.delay(Duration.ofMillis(2));
  }

  @Override
  protected void prepare() {
    latencies.reset();
    writes.reset();
  }

  @Override
  protected void conclude() {
    checkRedisAnswered();
    check(writes.sum() > 0 && loads() > 0, writes + " invalidations caused " + loads() + " loads");
    Readings.report(P999, latencies.getIntervalHistogram().getValueAtPercentile(99.9) / 1e3);
    Readings.reportPerOperation(COMMANDS, 1e3 * redisCommands());
    Readings.reportPerOperation(LOADS, 1e3 * loads());
  }

  @Benchmark
  public Object serve(Worker worker, Cursor cursor) {
    Object key = cursor.next(keys);
    int draw = ThreadLocalRandom.current().nextInt(OPERATIONS_PER_WRITE * READS_PER_SAMPLE);
    if (draw < READS_PER_SAMPLE) {
      writes.increment();
      return worker.node.invalidate(key);
    }
    if (draw % READS_PER_SAMPLE != 0) {
      return worker.node.get(key);
    }
    long start = System.nanoTime();
    Product value = worker.node.get(key);
    latencies.recordValue(System.nanoTime() - start);
    return value;
  }
}
