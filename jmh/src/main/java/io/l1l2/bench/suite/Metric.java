package io.l1l2.bench.suite;

/**
 * Something that a benchmark measures.
 *
 * @param heading names it in tables, with its unit, and in JMH's secondary results
 */
public record Metric(String heading, boolean higherIsBetter) {
  /** JMH's average time. */
  public static final Metric TIME = cost("ns/op");

  /** JMH's throughput, of all threads together. */
  public static final Metric RATE = new Metric("ops/s", true);

  public static final Metric ALLOCATED = cost("Allocated B/op");
  public static final Metric REDIS_CPU = cost("Redis CPU µs/op");
  public static final Metric REDIS_COMMANDS = cost("Redis commands/op");

  /** A metric of which less is better. */
  public static Metric cost(String heading) {
    return new Metric(heading, false);
  }
}
