package io.l1l2.it.history;

import io.l1l2.cache.CacheDefinition;
import io.l1l2.cache.Read;
import java.util.random.RandomGenerator;

/**
 * Looks at what L2 holds. Its node keeps nothing, reads nothing in the background and has only this
 * thread, so an answer from Redis is to a request sent during the read, and not a shared one.
 */
final class Probe implements Runnable {
  private final Checker checker;
  private final Peer peer;
  private final RandomGenerator random;

  Probe(Checker checker, Peer peer, RandomGenerator random) {
    this.checker = checker;
    this.peer = peer;
    this.random = random;
  }

  static void settings(CacheDefinition<Integer, Row> cache) {
    cache.localMaximumSize(0).maxAbsentEntries(1).refreshAhead(false);
  }

  @Override
  public void run() {
    int key = Rows.pick(random);
    Checker.Reading read = checker.begin("probe of L2", peer);
    try {
      Read<Row> found = peer.cacheOf(key).read(key);
      read.saw(key, found.value(), found.level() != Read.Level.L1);
    } catch (RuntimeException e) {
      read.failed(e);
    }
    Pause.millis(10);
  }
}
