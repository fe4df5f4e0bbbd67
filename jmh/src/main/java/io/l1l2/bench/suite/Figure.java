package io.l1l2.bench.suite;

import java.math.BigDecimal;
import java.math.MathContext;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.util.Locale;
import org.openjdk.jmh.util.Statistics;

/** A mean over iterations, and half the width of its 95% confidence interval (NaN if unknown). */
record Figure(double mean, double error) {
  static Figure of(Statistics statistics) {
    return new Figure(statistics.getMean(), statistics.getMeanErrorAt(0.95));
  }

  /** How many times better this is than the other, with both errors carried over. */
  Figure advantageOver(Figure other, Metric metric) {
    double ratio = metric.higherIsBetter() ? mean / other.mean : other.mean / mean;
    return new Figure(ratio, ratio * Math.hypot(error / mean, other.error / other.mean));
  }

  /** Three significant digits, and at most three decimals. */
  static String format(double number) {
    if (!Double.isFinite(number)) {
      return "n/a";
    }
    double rounded = BigDecimal.valueOf(number).round(new MathContext(3)).doubleValue();
    return new DecimalFormat("#,##0.###", DecimalFormatSymbols.getInstance(Locale.ROOT))
        .format(rounded);
  }

  @Override
  public String toString() {
    return format(mean) + (Double.isFinite(error) ? " ± " + format(error) : "");
  }
}
