package io.l1l2.it.history;

import io.l1l2.cache.AsyncTieredCache;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/**
 * One thread's asynchronous reads on one node, at a steady rate. It waits for none of them, and
 * passes over a key whose last read is still open, so a slow key does not hold up the others.
 */
final class AsyncReader implements Runnable {
  private static final int BULK = 8;
  private static final int MOST_PER_TURN = 2000;

  /** On a machine that cannot keep up, more open reads would only starve Redis. */
  private static final int MOST_OPEN = 24;

  private final Checker checker;
  private final Peer peer;
  private final RandomGenerator random;
  private final double readsPerNano;
  private final long startedAt = System.nanoTime();
  private final AtomicIntegerArray open = new AtomicIntegerArray(Rows.KEYS);
  private final AtomicInteger openKeys = new AtomicInteger();
  private long reads;

  AsyncReader(Checker checker, Peer peer, RandomGenerator random, int readsPerSecond) {
    this.checker = checker;
    this.peer = peer;
    this.random = random;
    readsPerNano = readsPerSecond / 1e9;
  }

  @Override
  public void run() {
    long due = (long) ((System.nanoTime() - startedAt) * readsPerNano);
    for (int i = 0; i < MOST_PER_TURN && reads < due && openKeys.get() < MOST_OPEN; i++) {
      int key = Rows.pick(random);
      if (open.get(key) == 0) {
        read(key);
      }
    }
    Pause.millis(10);
  }

  /** Whether every read has ended. */
  boolean isIdle() {
    return openKeys.get() == 0;
  }

  private void read(int key) {
    AsyncTieredCache<Integer, Row> cache = peer.cacheOf(key).async();
    if (random.nextInt(4 * BULK) == 0) {
      List<Integer> keys =
          Rows.pickBeside(key, BULK, random).stream().filter(k -> open.get(k) == 0).toList();
      Checker.Reading read = checker.begin("async getAll", peer);
      follow(read, keys, cache.getAll(keys), found -> read.saw(keys, found));
    } else {
      Checker.Reading read = checker.begin("async get", peer);
      var answer = cache.get(key, k -> checker.load(peer.id, Set.of(k), read.start).get(k));
      follow(read, List.of(key), answer, row -> read.saw(key, row));
    }
  }

  private <T> void follow(
      Checker.Reading read, List<Integer> keys, CompletableFuture<T> answer, Consumer<T> check) {
    reads += keys.size();
    openKeys.addAndGet(keys.size());
    keys.forEach(open::incrementAndGet);
    var unused =
        answer
            .thenAccept(check)
            .whenComplete(
                (checked, failure) -> {
                  if (failure != null) {
                    read.failed(failure);
                  }
                  keys.forEach(open::decrementAndGet);
                  openKeys.addAndGet(-keys.size());
                });
  }
}
