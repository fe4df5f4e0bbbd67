package io.l1l2.bench.suite;

import io.l1l2.bench.contender.Role;
import java.util.Optional;
import java.util.function.Function;

/** What l1l2 is meant to reach in a case. */
public final class Target {
  /** Allocation is counted for the whole JVM, so heartbeats add a trace to every operation. */
  private static final double NO_BYTES = 0.1;

  final String text;
  private final Function<Outcome, Optional<Verdict>> judge;

  /** What was measured, and whether it is enough. */
  record Verdict(String measured, boolean met, boolean withinError) {
    @Override
    public String toString() {
      return (met ? "met" : "**missed**") + (withinError ? ", within the error" : "");
    }
  }

  private Target(String text, Function<Outcome, Optional<Verdict>> judge) {
    this.text = text;
    this.judge = judge;
  }

  public static Target timesBestPeer(int factor) {
    return times(factor, Role.PEER, "the best peer");
  }

  /** At least this many times as good as the best entrant with the role. */
  public static Target times(double factor, Role rival, String name) {
    return new Target(
        "at least " + Figure.format(factor) + "x " + name,
        outcome ->
            outcome
                .advantage(rival, outcome.subject().headline())
                .map(ratio -> verdict(ratio, factor, ratio.mean() >= factor)));
  }

  /** A cost of at most this many times that of the best entrant with the role. */
  public static Target atMost(double factor, Metric cost, Role rival, String name) {
    return new Target(
        "at most " + Figure.format(factor) + "x " + name,
        outcome ->
            outcome
                .advantage(rival, cost)
                .map(ratio -> new Figure(1, 0).advantageOver(ratio, Metric.RATE))
                .map(ratio -> verdict(ratio, factor, ratio.mean() <= factor)));
  }

  /** A cost of no more than this, whatever the others have. */
  public static Target atMost(double limit, Metric cost) {
    return new Target(
        "at most " + Figure.format(limit) + " " + cost.heading(),
        outcome ->
            outcome
                .best(Role.OURS, cost)
                .map(Figure::mean)
                .map(mean -> new Verdict(Figure.format(mean), mean <= limit, false)));
  }

  public static Target noAllocation() {
    return new Target(
        "0 B allocated",
        outcome ->
            outcome
                .best(Role.OURS, Metric.ALLOCATED)
                .map(Figure::mean)
                .map(bytes -> new Verdict(Figure.format(bytes) + " B", bytes < NO_BYTES, false)));
  }

  /** Empty if an entrant that it depends on failed or did not run. */
  Optional<Verdict> judge(Outcome outcome) {
    return judge.apply(outcome);
  }

  private static Verdict verdict(Figure ratio, double factor, boolean met) {
    return new Verdict(ratio + "x", met, Math.abs(ratio.mean() - factor) < ratio.error());
  }
}
