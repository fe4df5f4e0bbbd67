package io.l1l2.testkit;

import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One request that a {@link FaultProxy} singles out. As on any TCP connection, whatever follows a
 * held request or reply on the same connection waits behind it. Waits fail after a minute.
 */
public final class Interception implements AutoCloseable {
  enum Kind {
    HOLD_REQUEST,
    HOLD_REPLY,
    RUN_TWICE
  }

  final Kind kind;
  final Predicate<Command> matcher;
  final CompletableFuture<Command> caught = new CompletableFuture<>();
  final CompletableFuture<byte[]> reply = new CompletableFuture<>();

  /** True to forward what is held, false to drop it. */
  final CompletableFuture<Boolean> verdict = new CompletableFuture<>();

  Interception(Kind kind, Predicate<Command> matcher) {
    this.kind = kind;
    this.matcher = matcher;
  }

  /** Waits until the request or its reply is held, or it has run twice, and returns the request. */
  public Command awaitHeld() {
    return Waiting.result("a matching request (" + kind + ")", caught);
  }

  /** Whether {@link #awaitHeld} would return at once. */
  public boolean isHeld() {
    return caught.isDone();
  }

  /**
   * Waits until Redis has run the request, whether or not the client is still there. Returns the
   * reply as {@link RedisConnection#call} does, but an error is returned, not thrown.
   */
  public @Nullable Object awaitReply() {
    return Resp.asText(Resp.decode(Waiting.result("the reply from Redis", reply)));
  }

  /**
   * Forwards what is held. A held request reaches Redis even if its client has gone or was cut off
   * meanwhile. If nothing has matched yet, nothing will.
   */
  public void release() {
    verdict.complete(true);
  }

  /**
   * Discards what is held and cuts its connection, because later replies would otherwise answer the
   * wrong requests. To make a client time out, keep holding instead.
   */
  public void drop() {
    verdict.complete(false);
  }

  /** Releases, unless {@link #drop} came first. */
  @Override
  public void close() {
    release();
  }
}
