package io.l1l2.cache;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;

/** Limits concurrent loads without blocking a thread. Callers go before background work. */
final class Bulkhead {
  private record Waiter(CompletableFuture<Boolean> admitted, long deadline) {}

  private static final CompletableFuture<Boolean> YES = completedFuture(true);
  private static final CompletableFuture<Boolean> NO = completedFuture(false);

  private final int permits;
  private final int maxWaiting;
  private final Queue<Waiter> callers = new ArrayDeque<>();
  private final Queue<Waiter> background = new ArrayDeque<>();
  private int running;

  Bulkhead(int permits, int maxWaiting) {
    this.permits = permits;
    this.maxWaiting = maxWaiting;
  }

  /** Completes with true when the load may run, which must end in {@link #release}. */
  synchronized CompletableFuture<Boolean> acquire(boolean inBackground, long deadline) {
    if (running < permits) {
      running++;
      return YES;
    }
    int ahead = callers.size() + (inBackground ? background.size() : 0);
    if (ahead >= maxWaiting || System.nanoTime() - deadline >= 0) {
      return NO;
    }
    var waiter = new Waiter(new CompletableFuture<>(), deadline);
    (inBackground ? background : callers).add(waiter);
    return waiter.admitted();
  }

  void release() {
    Waiter next;
    synchronized (this) {
      next = callers.isEmpty() ? background.poll() : callers.poll();
      if (next == null) {
        running--;
        return;
      }
    }
    next.admitted().complete(true);
  }

  /** Turns away those whose deadline is before this time. */
  void expire(long now) {
    List<Waiter> expired = new ArrayList<>();
    synchronized (this) {
      for (Queue<Waiter> queue : List.of(callers, background)) {
        while (!queue.isEmpty() && now - queue.element().deadline() >= 0) {
          expired.add(queue.remove());
        }
      }
    }
    expired.forEach(waiter -> waiter.admitted().complete(false));
  }

  synchronized int running() {
    return running;
  }

  synchronized int waiting() {
    return callers.size() + background.size();
  }
}
