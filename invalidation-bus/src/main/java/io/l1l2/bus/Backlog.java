package io.l1l2.bus;

import java.util.ArrayDeque;
import java.util.List;

/**
 * The requests that wait for a trip, oldest first. A long list joins a slice at a time, so that it
 * neither holds up others nor runs out its own time. Its batcher's lock guards it.
 */
final class Backlog {
  /** ElastiCache Serverless takes 3,999 arguments a command, and a trip has a few of its own. */
  private static final int TRIP_WORDS = 3_980;

  private final ArrayDeque<Request> queue = new ArrayDeque<>();
  private final ArrayDeque<Rest> rests = new ArrayDeque<>();
  private final int bytesPerWeight;
  private final long patience;
  private long weight;

  /** How many requests must leave before the next slice joins. */
  private int beforeNextSlice;

  /** What a long list has left. */
  private static final class Rest {
    final List<Request> list;
    int from;

    Rest(List<Request> list) {
      this.list = list;
    }
  }

  /** A full trip has {@code tripBytes}, and a request may wait for {@code patience} nanoseconds. */
  Backlog(int tripBytes, long patience) {
    bytesPerWeight = tripBytes / Window.FULL_TRIP;
    this.patience = patience;
  }

  void add(List<Request> requests, long now) {
    if (requests.size() <= RequestQueue.SLICE) {
      enqueue(requests, now);
    } else {
      rests.add(new Rest(requests));
    }
  }

  boolean isEmpty() {
    return queue.isEmpty() && rests.isEmpty();
  }

  int size() {
    return queue.size();
  }

  /** Lets the next slice join if it is due, and returns the most that the next trip can weigh. */
  int nextWeight(long now) {
    Rest rest = rests.peek();
    if (rest != null && (beforeNextSlice <= 0 || queue.isEmpty())) {
      int end = Math.min(rest.from + RequestQueue.SLICE, rest.list.size());
      enqueue(rest.list.subList(rest.from, end), now);
      rest.from = end;
      beforeNextSlice = queue.size();
      if (end < rest.list.size()) {
        rests.add(rest);
      }
      rests.remove();
    }
    return queue.isEmpty() ? 0 : (int) Math.max(1, Math.min(weight, Window.FULL_TRIP));
  }

  /** Moves one trip's requests to a list that has room for them, and returns their weight. */
  int moveTripTo(List<Request> trip) {
    int moved = 0;
    int words = 0;
    Request.Common shared = Request.Common.NONE;
    while (!queue.isEmpty() && moved + weightOf(queue.element()) <= Window.FULL_TRIP) {
      Request next = queue.element();
      if (!next.common.equals(shared)) {
        shared = next.common;
        words += shared.keys().size() + shared.args().size();
      }
      words += next.keys.size() + next.args.size();
      if (words > TRIP_WORDS) {
        break;
      }
      moved += moveFirstTo(trip);
    }
    return moved;
  }

  /** Nanoseconds until the oldest request has waited too long. */
  long patienceLeft(long now) {
    return queue.isEmpty() ? Long.MAX_VALUE : queue.element().queuedAt + patience - now;
  }

  /** Moves those that have waited too long, and the long lists, which would fare no better. */
  void moveOverdueTo(List<Request> overdue, long now) {
    while (patienceLeft(now) <= 0) {
      var unused = moveFirstTo(overdue);
    }
    moveRestsTo(overdue);
  }

  void moveAllTo(List<Request> all) {
    all.addAll(queue);
    queue.clear();
    weight = 0;
    moveRestsTo(all);
  }

  private void enqueue(List<Request> requests, long now) {
    for (int i = 0; i < requests.size(); i++) {
      Request request = requests.get(i);
      request.queuedAt = now;
      queue.add(request);
      weight += weightOf(request);
    }
  }

  private int moveFirstTo(List<Request> list) {
    list.add(queue.element());
    int moved = weightOf(queue.remove());
    weight -= moved;
    beforeNextSlice = Math.max(0, beforeNextSlice - 1);
    return moved;
  }

  private void moveRestsTo(List<Request> list) {
    rests.forEach(rest -> list.addAll(rest.list.subList(rest.from, rest.list.size())));
    rests.clear();
  }

  private int weightOf(Request request) {
    return Math.max(
        request.leastWeight, Math.min(request.bytes / bytesPerWeight, Window.FULL_TRIP));
  }
}
