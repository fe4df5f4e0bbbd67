package io.l1l2.bench.suite;

/** The iterations of a case. The quick mode keeps their length, and runs fewer of them. */
public record Pace(int warmUps, int measurements, int millis) {
  /** For a short loop in one process, which the JIT compiler finishes in a second. */
  public static final Pace LOCAL = new Pace(6, 8, 200);

  /** For a path through a Redis client, which has far more code to compile. */
  public static final Pace REMOTE = new Pace(16, 6, 400);

  /** For such a path under threads that leave the compiler little of the processor. */
  public static final Pace CROWDED = new Pace(14, 6, 1_000);

  Pace quick() {
    return new Pace((warmUps + 1) / 2, (measurements + 1) / 2, millis);
  }
}
