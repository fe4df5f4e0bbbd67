package io.l1l2.bench;

import static java.util.Objects.requireNonNull;
import static org.awaitility.Awaitility.await;

import io.l1l2.bench.contender.Contender;
import io.l1l2.bench.contender.Product;
import io.l1l2.bench.contender.WriteBehindNode;
import io.l1l2.bench.suite.Case;
import io.l1l2.bench.suite.Entrant;
import io.l1l2.bench.suite.Forks;
import io.l1l2.bench.suite.Group;
import io.l1l2.bench.suite.Metric;
import io.l1l2.bench.suite.Pace;
import io.l1l2.bench.suite.Readings;
import io.l1l2.bench.suite.Target;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * Writes a second, from an iteration's first write until the writer has its last, so a backlog
 * earns nothing. The writer only counts, and no key repeats within an iteration, so nothing is
 * merged.
 */
@SuppressWarnings("NullAway.Init")
public class WriteBehind extends Fleet {
  private static final Metric FLUSHED = new Metric("Accepted and flushed writes/s", true);
  private static final Duration PAUSE = Duration.ofMillis(10);
  private static final int KEYS = 1_000_000;
  private static final int BULK = 100;

  /** Callers wait at this backlog, so that they cannot starve the flushing of processor time. */
  private static final int MAX_UNFLUSHED_CALLS = 1500;

  public static final List<Group> GROUPS =
      List.of(
          Group.of(
              "write-behind",
              "Write-behind",
              List.of(),
              new Case("Single writes, 64 threads", WriteBehind.class)
                  .threads(64)
                  .pace(new Pace(12, 6, 400))
                  .headline(FLUSHED)
                  .run(entrant("l1l2", "write", Contender.L1L2))
                  .run(entrant("Redisson, 2 connections", "write", Contender.REDISSON))
                  .run(entrant("Redisson, 64 connections", "write", Contender.REDISSON_POOLED))
                  .expect(Target.timesBestPeer(2)),
              new Case("100 writes a call, 4 threads", WriteBehind.class)
                  .threads(4)
                  .pace(new Pace(6, 4, 250))
                  .headline(FLUSHED)
                  .run(entrant("l1l2", "writeAll", Contender.L1L2))
                  .run(entrant("Redisson, 2 connections", "writeAll", Contender.REDISSON))
                  .expect(Target.timesBestPeer(2))
                  .skipInQuickMode()));

  private final AtomicLong next = new AtomicLong();
  private final AtomicLong flushed = new AtomicLong();
  private WriteBehindNode node;
  private long first;
  private volatile long firstAt;
  private volatile long flushedAt;

  /** JMH's other threads spin through a shared tear-down, which would starve the flushing. */
  @State(Scope.Thread)
  public static class Patient {
    @TearDown(Level.Iteration)
    public void awaitTheWriter(WriteBehind benchmark) {
      benchmark.awaitFlushed();
    }
  }

  private static Entrant entrant(String label, String method, Contender contender) {
    return new Entrant(label, contender.role(), method, Map.of("contender", contender.name()));
  }

  @Override
  protected void start() {
    node =
        WriteBehindNode.start(
            contender,
            "redis://127.0.0.1:" + requireNonNull(Integer.getInteger(Forks.REDIS_PORT)),
            count -> {
              flushedAt = System.nanoTime();
              flushed.addAndGet(count);
            });
  }

  @TearDown(Level.Trial)
  public void stop() {
    node.close();
  }

  @Override
  protected void prepare() {
    awaitFlushed();
    first = next.get();
  }

  @Override
  protected void conclude() {
    awaitFlushed();
    check(flushed.get() == next.get(), "Some writes were flushed twice");
    Readings.report(FLUSHED, (next.get() - first) * 1e9 / (flushedAt - firstAt));
  }

  @Benchmark
  public void write(Patient unused) {
    node.write(key(reserve(1)), source.value());
  }

  @Benchmark
  public void writeAll(Patient unused) {
    Map<String, Product> values = new HashMap<>();
    for (long index = reserve(BULK); values.size() < BULK; index++) {
      values.put(key(index), source.value());
    }
    node.writeAll(values);
  }

  private long reserve(int writes) {
    while (next.get() - flushed.get() > (long) MAX_UNFLUSHED_CALLS * writes) {
      LockSupport.parkNanos(PAUSE.toNanos());
    }
    long index = next.getAndAdd(writes);
    if (index == first) {
      firstAt = System.nanoTime();
    }
    return index;
  }

  private static String key(long index) {
    return "key-" + index % KEYS;
  }

  private synchronized void awaitFlushed() {
    if (flushed.get() >= next.get()) {
      return;
    }
    await("the writer to get every accepted write")
        .pollInSameThread()
        .pollInterval(PAUSE)
        .atMost(Duration.ofMinutes(1))
        .until(() -> flushed.get() >= next.get());
  }
}
