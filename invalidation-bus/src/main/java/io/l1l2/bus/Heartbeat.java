package io.l1l2.bus;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Syncs one shard, one sync at a time. Everything here runs on the given thread. */
final class Heartbeat {
  static final Script SYNC = Script.load(Heartbeat.class, "sync");

  private final Shard shard;
  private final Batcher batcher;
  private final List<String> probeKeys;
  private final BusListener listener;
  private final Executor thread;
  private final Runnable onRecovery;
  private CompletableFuture<Void> next = new CompletableFuture<>();
  private boolean syncing;
  private boolean wanted;

  /** Syncs name the {@code probeKeys} until one has succeeded. */
  Heartbeat(
      Shard shard,
      Batcher batcher,
      List<String> probeKeys,
      BusListener listener,
      Executor thread,
      Runnable onRecovery) {
    this.shard = shard;
    this.batcher = batcher;
    this.probeKeys = probeKeys;
    this.listener = listener;
    this.thread = thread;
    this.onRecovery = onRecovery;
  }

  /**
   * Syncs now, or as soon as the current sync ends. Completes when that has confirmed the shard.
   */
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
    Position cursor = shard.log.skipHinted();
    var request =
        new Request(
            shard.number,
            Request.Common.NONE,
            cursor == null ? probeKeys : List.of(),
            List.of((cursor == null ? "" : cursor.text()).getBytes(US_ASCII)));
    batcher.submit(List.of(request));
    var unused =
        request
            .reply
            .thenApplyAsync(reply -> apply(cursor, reply), thread)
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

  /** Applies the reply, and tells whether there is no more to fetch. */
  private boolean apply(@Nullable Position cursor, Reply reply) {
    boolean confirmed = shard.log.advance(cursor, changes(reply), reply.head(), reply.sentAt());
    if (shard.breaker.confirmed()) {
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
