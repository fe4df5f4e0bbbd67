package io.l1l2.cache;

import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** {@link System#nanoTime} as of the last {@link #advance}. */
final class CoarseClock implements LongSupplier {
  static final long PERIOD = TimeUnit.MILLISECONDS.toNanos(1);

  private volatile long now = System.nanoTime();

  @Override
  public long getAsLong() {
    return now;
  }

  void advance() {
    now = System.nanoTime();
  }
}
