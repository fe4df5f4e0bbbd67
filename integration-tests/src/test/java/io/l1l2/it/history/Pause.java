package io.l1l2.it.history;

import java.util.concurrent.TimeUnit;

/** Real time passing, which paces the calls and gives faults their length. No rule relies on it. */
final class Pause {
  private Pause() {}

  static void millis(long millis) {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      throw interrupted(e);
    }
  }

  static void untilEnded(Thread thread) {
    try {
      thread.join(TimeUnit.MINUTES.toMillis(1));
    } catch (InterruptedException e) {
      throw interrupted(e);
    }
    if (thread.isAlive()) {
      var stuck = new IllegalStateException(thread.getName() + " is stuck");
      stuck.setStackTrace(thread.getStackTrace());
      throw stuck;
    }
  }

  private static IllegalStateException interrupted(InterruptedException e) {
    Thread.currentThread().interrupt();
    return new IllegalStateException("Interrupted", e);
  }
}
