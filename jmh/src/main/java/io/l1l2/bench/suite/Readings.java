package io.l1l2.bench.suite;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongToDoubleFunction;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.results.AggregationPolicy;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.ScalarResult;

/** Carries a benchmark's own measurements of an iteration into JMH's results. */
public final class Readings implements InternalProfiler {
  private static final Map<Metric, LongToDoubleFunction> PENDING = new ConcurrentHashMap<>();

  /** Reports a value as it is. */
  public static void report(Metric metric, double value) {
    PENDING.put(metric, operations -> value);
  }

  /** Reports a total, to be divided by the iteration's operations. */
  public static void reportPerOperation(Metric metric, double total) {
    PENDING.put(metric, operations -> total / operations);
  }

  @Override
  public String getDescription() {
    return "What the benchmark measured by itself";
  }

  @Override
  public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {
    PENDING.clear();
  }

  @Override
  public List<ScalarResult> afterIteration(
      BenchmarkParams benchmark, IterationParams iteration, IterationResult result) {
    long operations = result.getMetadata().getAllOps();
    return PENDING.entrySet().stream()
        .map(
            reading ->
                new ScalarResult(
                    reading.getKey().heading(),
                    reading.getValue().applyAsDouble(operations),
                    "",
                    AggregationPolicy.AVG))
        .toList();
  }
}
