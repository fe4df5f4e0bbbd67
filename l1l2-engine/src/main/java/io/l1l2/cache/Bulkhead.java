package io.l1l2.cache;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;

/** Limits concurrent loads without blocking a thread. */
final class Bulkhead {

  /** Who is waiting for a load, from the most patient to the least. */
  enum Urgency {
    /** Nobody: it goes after all others. */
    BACKGROUND,
    CALLER,
    /** One of the cache's own loaders, which holds a permit and idles. It needs no second one. */
    LOADER
  }

  /** One load's place in the queue. Its urgency rises when a more urgent reader joins the load. */
  final class Ticket {
    final CompletableFuture<Boolean> admitted = new CompletableFuture<>();
    private final long deadline;
    private Urgency urgency = Urgency.BACKGROUND;
    private boolean queued;
    private boolean hasPermit;

    private Ticket(long deadline) {
      this.deadline = deadline;
    }

    void urge(Urgency wanted) {
      synchronized (Bulkhead.this) {
        if (wanted.compareTo(urgency) <= 0) {
          return;
        }
        queued = queued && queueOf(this).remove(this);
        urgency = wanted;
        if (!queued) {
          return;
        }
        if (wanted == Urgency.CALLER) {
          callers.add(this);
          return;
        }
      }
      admitted.complete(true);
    }

    boolean isBackground() {
      synchronized (Bulkhead.this) {
        return urgency == Urgency.BACKGROUND;
      }
    }

    /** Queues, if need be. An admitted load must end in {@link #leave}. */
    void enter() {
      boolean admit;
      synchronized (Bulkhead.this) {
        hasPermit = urgency != Urgency.LOADER && running < permits;
        running += hasPermit ? 1 : 0;
        admit = hasPermit || urgency == Urgency.LOADER;
        int ahead = callers.size() + (urgency == Urgency.BACKGROUND ? background.size() : 0);
        if (!admit && ahead < maxWaiting && System.nanoTime() - deadline < 0) {
          queued = queueOf(this).add(this);
          return;
        }
      }
      admitted.complete(admit);
    }

    void leave() {
      Ticket next;
      synchronized (Bulkhead.this) {
        if (!hasPermit) {
          return;
        }
        next = callers.isEmpty() ? background.poll() : callers.poll();
        if (next == null) {
          running--;
          return;
        }
        next.queued = false;
        next.hasPermit = true;
      }
      next.admitted.complete(true);
    }
  }

  private final int permits;
  private final int maxWaiting;
  private final Queue<Ticket> callers = new ArrayDeque<>();
  private final Queue<Ticket> background = new ArrayDeque<>();
  private int running;

  Bulkhead(int permits, int maxWaiting) {
    this.permits = permits;
    this.maxWaiting = maxWaiting;
  }

  Ticket ticket(long deadline) {
    return new Ticket(deadline);
  }

  /** Turns away those whose deadline is before this time. */
  void expire(long now) {
    List<Ticket> expired = new ArrayList<>();
    synchronized (this) {
      for (Queue<Ticket> queue : List.of(callers, background)) {
        while (!queue.isEmpty() && now - queue.element().deadline >= 0) {
          expired.add(queue.remove());
        }
      }
    }
    expired.forEach(ticket -> ticket.admitted.complete(false));
  }

  synchronized int running() {
    return running;
  }

  synchronized int waiting() {
    return callers.size() + background.size();
  }

  private Queue<Ticket> queueOf(Ticket ticket) {
    return ticket.urgency == Urgency.BACKGROUND ? background : callers;
  }
}
