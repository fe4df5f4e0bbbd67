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

/**
 * The subscription to one shard's channel. Redisson renews it after most faults, but gives up
 * silently after some, such as a failed attempt during a slot move. So it is also renewed here when
 * heartbeats keep delivering changes while the channel stays silent.
 */
final class Hints implements MessageListener<byte[]> {
  private static final Logger log = LoggerFactory.getLogger(Hints.class);
  private static final long RETRY_AFTER = TimeUnit.SECONDS.toNanos(1);
  private static final int SILENT_REPAIRS = 3;
  private static final String NOTICE = "~";

  private final RShardedTopic topic;
  private final String channel;
  private final ShardLog shardLog;
  private final BusListener listener;
  private volatile boolean heard;
  private volatile boolean warned;
  private @Nullable CompletableFuture<Integer> subscription;
  private long attemptedAt;
  private long repairsSeen;
  private int silentRepairs;
  private boolean closed;

  Hints(RedissonClient client, String channel, ShardLog shardLog, BusListener listener) {
    this.topic = client.getShardedTopic(channel, ByteArrayCodec.INSTANCE);
    this.channel = channel;
    this.shardLog = shardLog;
    this.listener = listener;
  }

  /** Subscribes, unless a subscription is working, is under way or has only just been tried. */
  synchronized CompletableFuture<Integer> keepSubscribed() {
    long repairs = shardLog.repairs();
    silentRepairs = heard ? 0 : silentRepairs + (repairs == repairsSeen ? 0 : 1);
    repairsSeen = repairs;
    heard = false;
    CompletableFuture<Integer> attempt = subscription;
    if (attempt == null || (!closed && isBroken(attempt))) {
      attemptedAt = System.nanoTime();
      silentRepairs = 0;
      attempt =
          removeListener()
              .thenCompose(removed -> topic.addListenerAsync(byte[].class, this))
              .whenComplete((id, failure) -> report(failure));
      subscription = attempt;
    }
    return attempt;
  }

  synchronized CompletableFuture<Void> unsubscribe() {
    closed = true;
    return removeListener();
  }

  @Override
  public void onMessage(CharSequence from, byte[] message) {
    if (!heard) {
      heard = true;
    }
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

  private boolean isBroken(CompletableFuture<Integer> attempt) {
    return attempt.isDone()
        && System.nanoTime() - attemptedAt > RETRY_AFTER
        && (attempt.isCompletedExceptionally()
            || silentRepairs >= SILENT_REPAIRS
            || topic.countListeners() == 0);
  }

  /** Removes this listener alone: a borrowed client may serve other nodes on the same channel. */
  private CompletableFuture<Void> removeListener() {
    return subscription == null
        ? CompletableFuture.completedFuture(null)
        : subscription.thenCompose(topic::removeListenerAsync).exceptionally(failure -> null);
  }

  private void report(@Nullable Throwable failure) {
    if (failure != null && !warned) {
      log.warn(
          "Cannot subscribe to channel {}; its changes arrive by heartbeat alone ({})",
          channel,
          RedisSetupException.describe(failure));
    }
    warned = failure != null;
  }
}
