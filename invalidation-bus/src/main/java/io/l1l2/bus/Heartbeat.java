package io.l1l2.bus;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Syncs one shard, one sync at a time. Everything here runs on the given thread. */
final class Heartbeat {
  static final Script SYNC =
      Script.load(Heartbeat.class, "sync", Script.resource(Heartbeat.class, "roster"));

  private final Shard shard;
  private final Batcher batcher;
  private final GuardedListener listener;
  private final Executor thread;
  private final Runnable onRecovery;
  private final @Nullable Presence presence;
  private final FailureLog failures;
  private CompletableFuture<Void> next = new CompletableFuture<>();
  private @Nullable Sync underWay;
  private boolean wanted;

  private record Sync(
      @Nullable Position cursor,
      Request request,
      @Nullable Request renewal,
      CompletableFuture<Void> done) {}

  Heartbeat(
      Shard shard,
      Batcher batcher,
      GuardedListener listener,
      FailureLog failures,
      Executor thread,
      Runnable onRecovery,
      @Nullable Presence presence) {
    this.presence = presence;
    this.shard = shard;
    this.batcher = batcher;
    this.listener = listener;
    this.failures = failures;
    this.thread = thread;
    this.onRecovery = onRecovery;
  }

  /**
   * Syncs now, or as soon as the current sync ends. Completes when that has confirmed the shard.
   */
  CompletableFuture<Void> beat() {
    CompletableFuture<Void> done = next;
    wanted = true;
    Sync sync = underWay;
    if (sync == null) {
      wanted = false;
      next = new CompletableFuture<>();
      sync(done);
    } else if (sync.request().reply.isDone()) {
      finish(sync); // An error may have swallowed the task that does this.
    }
    return done;
  }

  private void sync(CompletableFuture<Void> done) {
    Position cursor = shard.log.skipHinted();
    var request =
        new Request(
            shard.number,
            Request.Common.NONE,
            List.of(),
            List.of((cursor == null ? "" : cursor.text()).getBytes(US_ASCII)));
    Request renewal = presence == null ? null : presence.due();
    var sync = new Sync(cursor, request, renewal, done);
    // The renewal goes first, so that it has its reply when the sync does.
    batcher.submit(renewal == null ? List.of(request) : List.of(renewal, request));
    underWay = sync; // Only now is it sure to get a reply or a failure.
    var unused =
        request.reply.whenCompleteAsync(
            (reply, failure) -> failures.guard(() -> finish(sync)), thread);
  }

  private void finish(Sync sync) {
    if (!sync.equals(underWay)) {
      return;
    }
    underWay = null;
    Request renewal = sync.renewal();
    if (presence != null && renewal != null) {
      failures.guard(
          () -> presence.renewed(renewal.reply.exceptionally(failure -> null).getNow(null)));
    }
    CompletableFuture<Reply> reply = sync.request().reply;
    try {
      if (!apply(sync.cursor(), reply.join())) {
        sync(sync.done());
        return;
      }
      sync.done().complete(null);
    } catch (Throwable failure) {
      if (!reply.isCompletedExceptionally()) {
        failures.report(failure);
      }
      sync.done().completeExceptionally(failure);
    }
    if (wanted) {
      var unused = beat();
    }
  }

  /** Applies the reply, and tells whether there is no more to fetch. */
  private boolean apply(@Nullable Position cursor, Reply reply) {
    boolean confirmed = shard.log.advance(cursor, changes(reply), reply.head(), reply.sentAt());
    failures.guard(
        () -> {
          if (shard.breaker.confirmed()) {
            onRecovery.run();
          }
        });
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
}
