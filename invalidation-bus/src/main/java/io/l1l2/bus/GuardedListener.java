package io.l1l2.bus;

/** The bus's calls to its listener. What the listener throws is logged, and goes no further. */
final class GuardedListener {
  private final BusListener listener;
  private final FailureLog failures;

  GuardedListener(BusListener listener, FailureLog failures) {
    this.listener = listener;
    this.failures = failures;
  }

  /** Tells whether the listener took the change. */
  boolean changed(String subject, long seq) {
    try {
      listener.changed(subject, seq);
      return true;
    } catch (Throwable failure) {
      failures.report(failure);
      return false;
    }
  }

  /** Tells whether the listener took the news. */
  boolean continuityLost(int shard) {
    try {
      listener.continuityLost(shard);
      return true;
    } catch (Throwable failure) {
      failures.report(failure);
      return false;
    }
  }

  void notified(String subject) {
    failures.guard(() -> listener.notified(subject));
  }

  void offered(String subject, byte[] value) {
    failures.guard(() -> listener.offered(subject, value));
  }

  void hintRepaired() {
    failures.guard(listener::hintRepaired);
  }

  void foreignData(long count) {
    failures.guard(() -> listener.foreignData(count));
  }

  void roundTrip(String script, long nanos, boolean succeeded) {
    failures.guard(() -> listener.roundTrip(script, nanos, succeeded));
  }
}
