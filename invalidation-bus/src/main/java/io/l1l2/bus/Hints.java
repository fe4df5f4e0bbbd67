package io.l1l2.bus;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.redisson.api.RShardedTopic;
import org.redisson.api.RedissonClient;
import org.redisson.api.listener.MessageListener;
import org.redisson.client.codec.ByteArrayCodec;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The subscription to one shard's channel. Once it stands, Redisson renews it by itself. */
final class Hints implements MessageListener<byte[]> {
  private static final Logger log = LoggerFactory.getLogger(Hints.class);
  private static final long RETRY_AFTER = TimeUnit.SECONDS.toNanos(1);
  private static final String NOTICE = "~";

  private final RShardedTopic topic;
  private final String channel;
  private final ShardLog shardLog;
  private final BusListener listener;
  private @Nullable CompletableFuture<Integer> subscription;
  private long attemptedAt;
  private boolean warned;

  Hints(RedissonClient client, String channel, ShardLog shardLog, BusListener listener) {
    this.topic = client.getShardedTopic(channel, ByteArrayCodec.INSTANCE);
    this.channel = channel;
    this.shardLog = shardLog;
    this.listener = listener;
  }

  /** Subscribes, unless that is done, under way or has only just failed. */
  synchronized CompletableFuture<Integer> subscribe() {
    CompletableFuture<Integer> attempt = subscription;
    if (attempt == null
        || (attempt.isCompletedExceptionally() && System.nanoTime() - attemptedAt > RETRY_AFTER)) {
      attemptedAt = System.nanoTime();
      attempt =
          CompletableFuture.completedFuture(topic)
              .thenCompose(t -> t.addListenerAsync(byte[].class, this))
              .whenComplete((id, failure) -> report(failure));
      subscription = attempt;
    }
    return attempt;
  }

  /** Removes this listener alone: a borrowed client may serve other nodes on the same channel. */
  synchronized CompletableFuture<Void> unsubscribe() {
    return subscription == null
        ? CompletableFuture.completedFuture(null)
        : subscription.thenCompose(topic::removeListenerAsync);
  }

  @Override
  public void onMessage(CharSequence from, byte[] message) {
    String text = new String(message, UTF_8);
    if (text.startsWith(NOTICE)) {
      listener.notified(text.substring(1));
      return;
    }
    Change change;
    try {
      change = Change.parse(text);
    } catch (IllegalArgumentException e) {
      listener.foreignData(1);
      return;
    }
    shardLog.hint(change);
  }

  private synchronized void report(@Nullable Throwable failure) {
    if (failure != null && !warned) {
      log.warn(
          "Cannot subscribe to channel {}; its changes arrive by heartbeat alone ({})",
          channel,
          RedisSetupException.describe(failure));
    }
    warned = failure != null;
  }
}
