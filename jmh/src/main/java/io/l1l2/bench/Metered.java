package io.l1l2.bench;

import com.sun.management.ThreadMXBean;
import io.l1l2.bench.suite.Metric;
import io.l1l2.bench.suite.Readings;
import java.lang.management.ManagementFactory;
import java.util.stream.LongStream;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.runner.IterationType;

/**
 * The life cycle of a benchmark. It reports what the whole JVM allocates per operation, leaving out
 * the work between iterations, and has each measured iteration verified.
 *
 * <p>JMH's idle threads spin through a shared set-up or tear-down, so work that needs the processor
 * there belongs in a per-thread one.
 */
@State(Scope.Benchmark)
@Warmup(iterations = 5, time = 1)
@Measurement(iterations = 5, time = 1)
public abstract class Metered {
  private long allocatedBefore;

  /** Runs before each iteration. */
  protected void prepare() {}

  /** Runs after each measured iteration, to report more and to {@link #check} what happened. */
  protected void conclude() {}

  @Setup(Level.Iteration)
  public void beginIteration() {
    prepare();
    startMeters();
  }

  @TearDown(Level.Iteration)
  public void endIteration(IterationParams iteration) {
    if (iteration.getType() == IterationType.MEASUREMENT) {
      readMeters();
      conclude();
    }
  }

  void startMeters() {
    allocatedBefore = allocated();
  }

  void readMeters() {
    Readings.reportPerOperation(Metric.ALLOCATED, (double) (allocated() - allocatedBefore));
  }

  /** Fails the benchmark, because it did not measure what it says. */
  protected static void check(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalStateException(otherwise);
    }
  }

  private static long allocated() {
    var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    return LongStream.of(threads.getThreadAllocatedBytes(threads.getAllThreadIds()))
        .filter(bytes -> bytes > 0)
        .sum();
  }
}
