package io.l1l2.it.history;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** What went wrong in a run: counts, and the first few cases in full. */
final class Findings {
  private static final int KEPT = 5;

  /** A broken promise, such as "P3", with the operations that show it. */
  record Violation(String promise, String evidence) {
    @Override
    public String toString() {
      return "Violation of " + promise + ": " + evidence;
    }
  }

  private final long origin;
  private final List<Violation> first = new ArrayList<>();
  private long violations;
  private long failedReads;

  /** Takes the time from which reports count. */
  Findings(long origin) {
    this.origin = origin;
  }

  synchronized void violation(String promise, String... evidence) {
    violations++;
    keep(promise, evidence);
  }

  synchronized void failedRead(String read, Throwable failure) {
    failedReads++;
    keep("P6", read + " failed", stackOf(failure));
  }

  synchronized long violations() {
    return violations;
  }

  synchronized long failedReads() {
    return failedReads;
  }

  synchronized List<Violation> first() {
    return List.copyOf(first);
  }

  synchronized boolean isEmpty() {
    return first.isEmpty();
  }

  String time(long nanos) {
    return nanos == Write.NEVER || nanos < origin
        ? "never"
        : String.format(Locale.ROOT, "%.4f s", (nanos - origin) / 1e9);
  }

  static String stackOf(Throwable failure) {
    var text = new StringWriter();
    failure.printStackTrace(new PrintWriter(text));
    return text.toString();
  }

  private void keep(String promise, String... evidence) {
    if (first.size() < KEPT) {
      first.add(new Violation(promise, String.join("\n    ", evidence)));
    }
  }
}
