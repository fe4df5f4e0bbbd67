package io.l1l2.it.history;

import java.util.concurrent.TimeUnit;

/**
 * The pace of P4, for one node. {@link StalenessRules} holds a node to its confirmations, so they
 * must also keep coming: each heartbeat ends in a confirmation or a counted failure.
 *
 * <p>It applies from the first connection on. Only time in which the observer itself ran promptly
 * counts, and a stall starts the count anew.
 */
final class PulseRule {
  /** A heartbeat and a timeout come to 450 ms. The rest allows for threads that run unevenly. */
  private static final long LIMIT = TimeUnit.MILLISECONDS.toNanos(1500);

  private static final long STALL = TimeUnit.MILLISECONDS.toNanos(40);

  private final int node;
  private final Findings findings;
  private boolean connected;
  private Health last = Health.UNKNOWN;
  private Health lastPulse = Health.UNKNOWN;

  PulseRule(int node, Findings findings) {
    this.node = node;
    this.findings = findings;
  }

  void observed(Health health) {
    // Two readings of the same confirmation differ by at most the time that they took.
    long blur = lastPulse.answeredAt() - lastPulse.askedAt();
    connected |= health.shardsDown() == 0;
    if (!connected
        || health.answeredAt() - last.askedAt() > STALL
        || health.confirmed() > lastPulse.confirmed() + blur
        || health.redisFailures() != lastPulse.redisFailures()) {
      lastPulse = health;
    } else if (health.askedAt() - lastPulse.answeredAt() > LIMIT) {
      findings.violation(
          "P4",
          "node %d had no heartbeat, answered or failed, from %s to %s"
              .formatted(
                  node, findings.time(lastPulse.answeredAt()), findings.time(health.askedAt())));
      lastPulse = health;
    }
    last = health;
  }
}
