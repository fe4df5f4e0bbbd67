package io.l1l2.bus;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;

/** Where requests for one script are submitted. It routes each to the batcher of its lane. */
public final class ScriptQueue {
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
  private static final int SLICE = 512;

  final Script script;
  final List<Batcher> batchers;

  ScriptQueue(Script script, List<Batcher> batchers) {
    this.script = script;
    this.batchers = batchers;
  }

  /** Sends a request, together with whatever else is waiting. */
  public void submit(Request request) {
    batchers.get(request.shard % batchers.size()).submit(List.of(request));
  }

  /** Sends requests in as few round trips as their shards allow. */
  public void submit(List<Request> requests) {
    if (batchers.size() == 1) {
      submitFrom(0, requests, batchers.get(0));
      return;
    }
    List<List<Request>> byLane = new ArrayList<>();
    batchers.forEach(batcher -> byLane.add(new ArrayList<>()));
    requests.forEach(request -> byLane.get(request.shard).add(request));
    for (int lane = 0; lane < byLane.size(); lane++) {
      submitFrom(0, byLane.get(lane), batchers.get(lane));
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
