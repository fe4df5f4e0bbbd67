package io.l1l2.bus;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;

/** Where requests of one kind are submitted. It routes each to the batcher of its shard. */
public final class RequestQueue {
  /** How long requests may queue, and whether an open breaker stops them. */
  public enum Kind {
    /** Fails one timeout after it was submitted. */
    READ,
    /** Keeps its place in the queue for as long as Redis answers the trips before it. */
    WRITE,
    /** Probes through an open breaker, and carries the cursor. */
    HEARTBEAT
  }

  /** Shared and without a stack trace, since an outage fails every request with it. */
  @SuppressWarnings("StaticAssignmentOfThrowable")
  static final Throwable UNAVAILABLE = new CompletionException(new Unavailable());

  /** A long list goes in slices, so that it neither holds up others nor runs out its own time. */
  public static final int SLICE = 512;

  final List<Batcher> batchers;

  RequestQueue(List<Batcher> batchers) {
    this.batchers = batchers;
  }

  /** Sends a request, together with whatever else is waiting. */
  public void submit(Request request) {
    batchers.get(request.shard).submit(List.of(request));
  }

  /** Sends requests in as few round trips as their shards allow. */
  public void submit(List<Request> requests) {
    if (batchers.size() == 1) {
      submitFrom(0, requests, batchers.get(0));
      return;
    }
    List<List<Request>> byShard = new ArrayList<>();
    batchers.forEach(batcher -> byShard.add(new ArrayList<>()));
    requests.forEach(request -> byShard.get(request.shard).add(request));
    for (int shard = 0; shard < byShard.size(); shard++) {
      submitFrom(0, byShard.get(shard), batchers.get(shard));
    }
  }

  private static void submitFrom(int start, List<Request> requests, Batcher batcher) {
    int end = Math.min(start + SLICE, requests.size());
    if (start == end) {
      return;
    }
    batcher.submit(requests.subList(start, end));
    if (end < requests.size()) {
      var unused =
          requests
              .get(end - 1)
              .reply
              .whenComplete(
                  (reply, failure) -> {
                    if (failure == null) {
                      submitFrom(end, requests, batcher);
                    } else {
                      requests
                          .subList(end, requests.size())
                          .forEach(request -> request.reply.completeExceptionally(failure));
                    }
                  });
    }
  }

  private static final class Unavailable extends RuntimeException {
    private static final long serialVersionUID = 1;

    Unavailable() {
      super("Redis is unavailable", null, false, false);
    }
  }
}
