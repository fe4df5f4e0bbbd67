package io.l1l2.bench;

import static io.l1l2.bench.contender.Contender.JETCACHE;
import static io.l1l2.bench.contender.Contender.JETCACHE_JEDIS;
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
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.HdrHistogram.Histogram;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.TearDown;

/**
 * How long another node serves the old value: from the call of {@code invalidate} to the start of
 * the first read there that returns the new one. That read's own reload is not counted.
 */
@SuppressWarnings("NullAway.Init")
public class Propagation extends Fleet {
  private static final Metric P50 = Metric.cost("µs at p50");
  private static final Metric P99 = Metric.cost("µs at p99");

  public static final List<Group> GROUPS =
      List.of(
          Group.of(
              "propagation",
              "Invalidation seen on another node",
              List.of(P99),
              betweenTwoNodes(),
              betweenTwoNodes().delayed()));

  private static final int KEYS = 1_000;
  private static final long PATIENCE = Duration.ofSeconds(10).toNanos();

  private final Histogram delays = new Histogram(3);
  private final ExecutorService writerThread = Executors.newSingleThreadExecutor();
  private CacheNode.TwoLevel writer;
  private CacheNode reader;
  private int turn;

  /** When the writer made its call, and whether Redis confirmed it. */
  private record Call(long at, boolean confirmed) {}

  private static Case betweenTwoNodes() {
    return new Case("2 nodes", Propagation.class)
        .pace(Pace.CROWDED)
        .headline(P50)
        .skipInQuickMode()
        .run("change", L1L2, JETCACHE, JETCACHE_JEDIS, REDISSON)
        .expect(Target.atMost(1.15, P50, Role.PEER, "the best peer's p50"));
  }

  @Override
  protected void start() {
    writer = (CacheNode.TwoLevel) startNode(2 * KEYS);
    reader = startNode(2 * KEYS);
    fill(reader, keyType.keys(0, KEYS));
  }

  @TearDown
  public void stopWriter() {
    writerThread.shutdown();
  }

  @Override
  protected void prepare() {
    delays.reset();
  }

  @Override
  protected void conclude() {
    checkRedisAnswered();
    long changes = delays.getTotalCount();
    check(loads() <= changes, loads() + " loads for " + changes + " changes: L1 lost keys");
    Readings.report(P50, delays.getValueAtPercentile(50) / 1e3);
    Readings.report(P99, delays.getValueAtPercentile(99) / 1e3);
  }

  @Benchmark
  @SuppressWarnings("ThreadPriorityCheck") // A sleep would be longer than what is measured.
  public void change() {
    Object key = keyType.key(turn++ % KEYS);
    long old = reader.get(key).version();
    source.change();
    CompletableFuture<Call> write =
        CompletableFuture.supplyAsync(
            () -> new Call(System.nanoTime(), writer.invalidate(key)), writerThread);
    long began = System.nanoTime();
    long readAt = began;
    while (reader.get(key).version() == old) {
      check(readAt - began < PATIENCE, "The other node never saw the change");
      Thread.yield(); // Redis and the clients' threads need this core.
      readAt = System.nanoTime();
    }
    Call call = write.join();
    check(call.confirmed(), "Redis did not confirm the invalidation");
    // The reader can lose its core between reading the clock and reading the key.
    delays.recordValue(Math.max(0, readAt - call.at()));
  }
}
