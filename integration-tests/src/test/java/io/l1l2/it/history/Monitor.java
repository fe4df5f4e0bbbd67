package io.l1l2.it.history;

import java.util.List;
import java.util.concurrent.TimeUnit;

/** Polls the statistics of the nodes in this JVM, and hands them to the rules. */
final class Monitor implements Runnable {
  /** Time enough for every node to hear that a shard was retired. */
  private static final long HEARSAY = TimeUnit.MILLISECONDS.toNanos(500);

  private static final long STALL = TimeUnit.MILLISECONDS.toNanos(200);

  private final Checker checker;
  private final List<Peer> peers;
  private final List<PulseRule> pulses;
  private long lastTurn = System.nanoTime();

  Monitor(Checker checker, List<Peer> peers) {
    this.checker = checker;
    this.peers = peers;
    pulses = peers.stream().map(peer -> new PulseRule(peer.id, checker.findings)).toList();
  }

  @Override
  public void run() {
    long now = System.nanoTime();
    if (now - lastTurn > STALL) {
      checker.loads.disturbed(now);
    }
    lastTurn = now;
    for (Peer peer : peers) {
      Health before = peer.health();
      Health health = peer.examine();
      checker.staleness.observed(peer.id, health);
      pulses.get(peer.id).observed(health);
      if (health.isTroubledSince(before)) {
        checker.loads.disturbed(health.answeredAt());
      }
    }
    checker.loads.judgeUntil(now - HEARSAY);
    Pause.millis(15);
  }
}
