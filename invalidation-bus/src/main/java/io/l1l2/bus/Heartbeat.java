package io.l1l2.bus;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Syncs the shards of one lane, one sync at a time. Everything here runs on the given thread. */
final class Heartbeat {
  static final Script SYNC = Script.load(Heartbeat.class, "sync");

  private final Lane lane;
  private final Batcher batcher;
  private final List<ShardLog> logs;
  private final BusListener listener;
  private final Executor thread;
  private final Runnable onRecovery;
  private CompletableFuture<Void> next = new CompletableFuture<>();
  private boolean syncing;
  private boolean wanted;

  Heartbeat(
      Lane lane,
      Batcher batcher,
      List<ShardLog> logs,
      BusListener listener,
      Executor thread,
      Runnable onRecovery) {
    this.lane = lane;
    this.batcher = batcher;
    this.logs = logs;
    this.listener = listener;
    this.thread = thread;
    this.onRecovery = onRecovery;
  }

  /** Syncs now, or as soon as the current sync ends. Completes when that has confirmed the lane. */
  CompletableFuture<Void> beat() {
    CompletableFuture<Void> done = next;
    wanted = true;
    if (!syncing) {
      syncing = true;
      wanted = false;
      next = new CompletableFuture<>();
      sync(done);
    }
    return done;
  }

  private void sync(CompletableFuture<Void> done) {
    List<@Nullable Position> cursors = new ArrayList<>();
    List<Request> requests = new ArrayList<>();
    for (int shard : lane.shards) {
      Position cursor = logs.get(shard).cursor();
      cursors.add(cursor);
      byte[] from = (cursor == null ? "" : cursor.text()).getBytes(US_ASCII);
      requests.add(new Request(shard, List.of(), List.of(from)));
    }
    batcher.submit(requests);
    var unused =
        CompletableFuture.allOf(
                requests.stream().map(Request::reply).toArray(CompletableFuture[]::new))
            .thenApplyAsync(replied -> apply(requests, cursors), thread)
            .whenCompleteAsync(
                (confirmed, failure) -> {
                  if (failure == null && !confirmed) {
                    sync(done);
                  } else {
                    finish(done, failure);
                  }
                },
                thread);
  }

  /** Applies the replies, and tells whether no shard has more to fetch. */
  private boolean apply(List<Request> requests, List<@Nullable Position> cursors) {
    boolean confirmed = true;
    for (int i = 0; i < requests.size(); i++) {
      int shard = requests.get(i).shard;
      Reply reply = requests.get(i).reply.join();
      confirmed &=
          logs.get(shard).advance(cursors.get(i), changes(reply), reply.head(), reply.sentAt());
    }
    if (lane.confirmed()) {
      onRecovery.run();
    }
    return confirmed;
  }

  private @Nullable List<Change> changes(Reply reply) {
    if (reply.body()[0] != '+') {
      return null;
    }
    try {
      return Change.parseAll(new String(reply.body(), UTF_8));
    } catch (IllegalArgumentException e) {
      listener.foreignData(1);
      return null;
    }
  }

  private void finish(CompletableFuture<Void> done, @Nullable Throwable failure) {
    syncing = false;
    if (failure == null) {
      done.complete(null);
    } else {
      done.completeExceptionally(failure);
    }
    if (wanted) {
      var unused = beat();
    }
  }
}
