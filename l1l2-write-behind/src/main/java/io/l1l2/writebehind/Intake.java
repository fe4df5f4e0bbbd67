package io.l1l2.writebehind;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.l1l2.bus.Request;
import io.l1l2.bus.RequestQueue;
import io.l1l2.bus.ServerClock;
import io.l1l2.cache.internal.node.EngineAccess;
import io.l1l2.writebehind.WriteRejectedException.Reason;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.redisson.client.RedisException;

/**
 * Accepts writes. A script that ran after its caller had given up could undo a later write, so each
 * carries a deadline on the server's clock, and a caller without a reply waits that deadline out.
 * The server's clock is reckoned from its last reply, so the machines' clocks need not agree.
 *
 * <p>So a call without a reply takes a second, or {@code redisTimeout} if that is longer.
 */
final class Intake<K, V> {
  private static final long LEAST_WINDOW = TimeUnit.SECONDS.toNanos(1);
  private static final int ATTEMPTS = 3;
  private static final int EPOCH_LENGTH = 32;
  private static final byte[] NO_VALUE = {};

  @SuppressWarnings("ArrayRecordComponent")
  private record Encoded(String subject, int shard, byte[] body) {}

  private final RedisQueue<K, V> queue;
  private final EngineAccess<K, V> engine;
  private final Keeper keeper;
  private final Durability durability;
  private final KeyCheck keyCheck;
  private final QueueMetrics metrics;
  private final @Nullable ReplicaWait replicas;
  private final int limitPerShard;
  private final long window;

  Intake(
      RedisQueue<K, V> queue,
      QueuePolicy policy,
      Keeper keeper,
      Durability durability,
      KeyCheck keyCheck,
      QueueMetrics metrics) {
    this.keeper = keeper;
    this.durability = durability;
    this.keyCheck = keyCheck;
    this.queue = queue;
    this.metrics = metrics;
    engine = queue.engine;
    int shards = queue.keyspace.shards();
    limitPerShard = (policy.maxPendingKeys() - 1) / shards + 1;
    window = Math.max(LEAST_WINDOW, engine.redisTimeout().toNanos());
    replicas = policy.replicas() == 0 ? null : new ReplicaWait(queue, policy);
  }

  void accept(Map<? extends K, ? extends @Nullable V> values) {
    List<Encoded> writes = new ArrayList<>(values.size());
    values.forEach((key, value) -> writes.add(encode(key, value)));
    keyCheck.requireReadable(writes.stream().map(Encoded::subject));
    for (int from = 0; from < writes.size(); from += RequestQueue.SLICE) {
      List<Encoded> slice =
          writes.subList(from, Math.min(from + RequestQueue.SLICE, writes.size()));
      try {
        acceptSlice(slice);
      } catch (WriteRejectedException e) {
        metrics.rejected.add(writes.size() - from);
        throw e;
      }
      metrics.accepted.add(slice.size());
    }
  }

  private Encoded encode(K key, @Nullable V value) {
    String subject = engine.subjectOf(key);
    byte[] body =
        value == null
            ? QueuedWrite.body("", NO_VALUE)
            : QueuedWrite.body(engine.format().fingerprint(), engine.format().encode(value));
    return new Encoded(subject, queue.keyspace.shardOf(subject), body);
  }

  private void acceptSlice(List<Encoded> writes) {
    List<Integer> shards = writes.stream().map(Encoded::shard).distinct().toList();
    Reason refusal = durability.refusal(shards);
    refusal = refusal != null ? refusal : keeper.refusal(shards);
    if (refusal != null) {
      throw rejected(refusal, null);
    }
    long losses = replicas == null ? 0 : engine.continuityLosses();
    List<Encoded> late = writes;
    for (int attempt = 0; !late.isEmpty(); attempt++) {
      if (attempt == ATTEMPTS || !late.stream().allMatch(w -> engine.bus().isUp(w.shard()))) {
        throw rejected(Reason.REDIS_UNAVAILABLE, null);
      }
      late = send(late);
    }
    try {
      // After a failover, the replicas that answered may be those of a master without the write.
      if (replicas != null
          && !(shards.stream().allMatch(replicas::await) && engine.continuityLosses() == losses)) {
        throw rejected(Reason.UNCONFIRMED, null);
      }
    } catch (RedisException e) {
      throw rejected(Reason.UNCONFIRMED, e);
    }
  }

  /** Returns the writes that Redis turned away as untimely, and so has certainly not queued. */
  private List<Encoded> send(List<Encoded> writes) {
    long sentAt = engine.clock().real();
    long deadline = sentAt + window;
    List<Request> requests = new ArrayList<>(writes.size());
    Map<Integer, Request.Common> terms = new HashMap<>();
    for (Encoded write : writes) {
      Request.Common common =
          terms.computeIfAbsent(write.shard(), shard -> terms(shard, sentAt, deadline));
      requests.add(queue.acceptRequest(write.shard(), common, write.subject(), write.body()));
    }
    queue.accepts.submit(requests);
    List<Encoded> late = new ArrayList<>();
    Throwable failure = null;
    boolean full = false;
    for (int i = 0; i < writes.size(); i++) {
      Encoded write = writes.get(i);
      try {
        byte[] reply = requests.get(i).reply().join().body();
        switch (reply[0]) {
          case 'F' -> full = true;
          case 'T' -> late.add(write);
          default -> keep(write, new String(reply, US_ASCII));
        }
      } catch (CompletionException e) {
        failure = e.getCause();
        waitUntil(deadline);
      }
      engine.forget(write.subject());
    }
    if (failure != null || full) {
      throw rejected(failure != null ? Reason.UNCONFIRMED : Reason.QUEUE_FULL, failure);
    }
    return late;
  }

  private Request.Common terms(int shard, long sentAt, long deadline) {
    ServerClock server = engine.bus().serverClock(shard);
    KeptWrites kept = keeper.kept(shard);
    KeptWrites.Witness last = kept.witness();
    return queue.acceptTerms(
        shard,
        server.atLeastAt(sentAt),
        server.atLeastAt(deadline),
        limitPerShard,
        keeper.node(shard),
        last.epoch(),
        last.version());
  }

  private void keep(Encoded write, String reply) {
    long version = Long.parseLong(reply, 1 + EPOCH_LENGTH, reply.length(), 10);
    keeper
        .kept(write.shard())
        .accepted(write.subject(), version, reply.substring(1, 1 + EPOCH_LENGTH), write.body());
  }

  private void waitUntil(long deadline) {
    boolean interrupted = false;
    for (long left; (left = deadline - engine.clock().real()) > 0; ) {
      LockSupport.parkNanos(left);
      interrupted |= Thread.interrupted();
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private WriteRejectedException rejected(Reason reason, @Nullable Throwable cause) {
    return new WriteRejectedException(queue.name, reason, cause);
  }
}
