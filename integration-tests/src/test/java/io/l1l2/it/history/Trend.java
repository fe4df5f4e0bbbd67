package io.l1l2.it.history;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Samples of something that must not keep growing. The first third of them is warm-up; the median
 * of the last third is compared with that of the middle third.
 */
final class Trend {
  static final int LEAST_SAMPLES = 12;

  private static final double SHARE_ALLOWED = 0.1;

  private final double slack;
  private final List<Double> samples = new ArrayList<>();

  /** Allows growth by a tenth, plus this much. */
  Trend(double slack) {
    this.slack = slack;
  }

  synchronized void add(double sample) {
    samples.add(sample);
  }

  synchronized boolean grew() {
    return samples.size() >= LEAST_SAMPLES && median(2) > median(1) * (1 + SHARE_ALLOWED) + slack;
  }

  @Override
  public synchronized String toString() {
    return samples.size() < LEAST_SAMPLES
        ? "too few samples"
        : String.format(
            Locale.ROOT, "%.1f to %.1f, %s", median(1), median(2), grew() ? "GREW" : "flat");
  }

  private double median(int third) {
    int count = samples.size();
    List<Double> sorted =
        samples.subList(third * count / 3, (third + 1) * count / 3).stream().sorted().toList();
    return sorted.get(sorted.size() / 2);
  }
}
