package io.l1l2.bench.suite;

import io.l1l2.bench.contender.Contender;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One comparison: the entrants that run under the same conditions, and the targets for l1l2. */
public final class Case {
  final String label;
  final Class<?> benchmark;
  final Map<String, String> parameters = new HashMap<>();
  final List<Entrant> entrants = new ArrayList<>();
  final List<Target> targets = new ArrayList<>();
  final List<String> jvmOptions = new ArrayList<>();
  int threads = 1;
  Pace pace = Pace.LOCAL;
  boolean inQuickMode = true;
  private @Nullable Metric headline;

  /** Starts with one thread, at the local pace. */
  public Case(String label, Class<?> benchmark) {
    this.label = label;
    this.benchmark = benchmark;
  }

  /** One thread is reported as time per operation, and more as throughput. */
  public Case threads(int threads) {
    this.threads = threads;
    return this;
  }

  public Case pace(Pace pace) {
    this.pace = pace;
    return this;
  }

  /** The same case, with Redis half a millisecond away. */
  public Case delayed() {
    var copy = new Case(label + ", delayed", benchmark);
    copy.parameters.putAll(parameters);
    copy.entrants.addAll(entrants);
    copy.targets.addAll(targets);
    copy.headline = headline;
    // Its threads mostly wait, which leaves the compiler its time and steadies the figures.
    var shorter =
        new Pace(pace.warmUps() * 2 / 3, Math.max(4, pace.measurements() * 2 / 3), pace.millis());
    return copy.threads(threads).pace(shorter).with("delayed", true).skipInQuickMode();
  }

  /** Sets a {@code @Param} for all entrants. */
  public Case with(String parameter, Object value) {
    parameters.put(parameter, value.toString());
    return this;
  }

  /** Runs the method once for each contender, which it gets as a {@code @Param}. */
  public Case run(String method, Contender... contenders) {
    for (Contender each : contenders) {
      entrants.add(
          new Entrant(
              each.label(),
              each.role(),
              method,
              Map.of("contender", each.name()),
              each.jvmOptions()));
    }
    return this;
  }

  public Case run(Entrant entrant) {
    entrants.add(entrant);
    return this;
  }

  public Case expect(Target... targets) {
    this.targets.addAll(List.of(targets));
    return this;
  }

  /** Compares and charts a metric that the benchmark reports, in place of JMH's score. */
  public Case headline(Metric metric) {
    headline = metric;
    return this;
  }

  Metric headline() {
    return headline != null ? headline : score();
  }

  /** Has a full collection leave no garbage, of which it otherwise keeps up to a twentieth. */
  public Case measuresHeap() {
    jvmOptions.add("-XX:MarkSweepDeadRatio=0");
    return this;
  }

  public Case skipInQuickMode() {
    inQuickMode = false;
    return this;
  }

  Metric score() {
    return threads == 1 ? Metric.TIME : Metric.RATE;
  }
}
