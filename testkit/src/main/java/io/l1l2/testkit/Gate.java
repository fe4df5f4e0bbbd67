package io.l1l2.testkit;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Pauses code, such as a loader, at a point of the test's choosing. Waits fail after a minute.
 *
 * <pre>{@code
 * Loader<String, String> loader = key -> { String row = table.get(key); gate.pass(); return row; };
 * // start a read on another thread
 * gate.awaitArrival();
 * // change the row and invalidate it
 * gate.open();
 * }</pre>
 */
public final class Gate implements AutoCloseable {
  private final AtomicInteger arrivals = new AtomicInteger();
  private final CountDownLatch opened = new CountDownLatch(1);

  /** Announces an arrival, then waits until the gate is open. */
  public void pass() throws InterruptedException {
    arrivals.incrementAndGet();
    if (!opened.await(Waiting.LIMIT.toSeconds(), TimeUnit.SECONDS)) {
      throw new IllegalStateException("Nobody opened the gate");
    }
  }

  /** Waits until {@link #pass} has been called. */
  public void awaitArrival() {
    awaitArrivals(1);
  }

  /** Waits until {@link #pass} has been called this many times in all. */
  public void awaitArrivals(int count) {
    Waiting.until(count + " to arrive at the gate", () -> arrivals() >= count);
  }

  /** How many times {@link #pass} has been called. */
  public int arrivals() {
    return arrivals.get();
  }

  /** Opens the gate for good. */
  public void open() {
    opened.countDown();
  }

  /** Opens the gate, so that a failed test leaves no thread waiting. */
  @Override
  public void close() {
    open();
  }
}
