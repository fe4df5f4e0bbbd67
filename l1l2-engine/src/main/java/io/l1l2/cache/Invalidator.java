package io.l1l2.cache;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.l1l2.bus.Reply;
import io.l1l2.bus.Request;
import io.micrometer.observation.Observation;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.redisson.client.RedisOutOfMemoryException;

/**
 * Carries out a node's invalidations. Whatever Redis does, the node forgets the subject after the
 * reply or the timeout and before the caller hears the outcome: forgetting it any earlier would let
 * a read bring the old value back from Redis. What is not acknowledged is queued first.
 */
final class Invalidator {

  /** What became of one removal; the reply is null unless Redis acknowledged it. */
  record Outcome(Invalidation invalidation, @Nullable Reply reply) {}

  private final Node node;
  private final @Nullable RedisLink redis;

  Invalidator(Node node, @Nullable RedisLink redis) {
    this.node = node;
    this.redis = redis;
  }

  /** The removals for a subject that has a generation in every shard. */
  List<Removal> everywhere(String subject, Runnable locally) {
    return IntStream.range(0, node.keyspace.shards())
        .mapToObj(shard -> new Removal(shard, subject, locally))
        .toList();
  }

  /** Sends one removal as the given request. The result does not fail. */
  CompletableFuture<Outcome> send(Removal removal, Request request) {
    if (redis == null) {
      forget(removal);
      return completedFuture(new Outcome(new Invalidation(Receipt.anywhere()), null));
    }
    CompletableFuture<Outcome> outcome = outcomeOf(redis, removal, request.reply(), reply -> false);
    redis.invalidations.submit(request);
    return outcome;
  }

  /**
   * Sends a request to {@code put.lua}, or its removal alone if Redis has no room for the value.
   *
   * @param install gets the reply or null, and tells whether the new value has replaced the old one
   *     in L1, so that there is nothing to forget
   */
  CompletableFuture<Outcome> sendPut(
      Removal removal, Request put, Predicate<@Nullable Reply> install) {
    RedisLink link = requireNonNull(redis);
    CompletableFuture<Reply> reply =
        put.reply()
            .exceptionallyCompose(
                failure -> {
                  if (!(failure instanceof RedisOutOfMemoryException)) {
                    return put.reply();
                  }
                  Request request = removal.requestForPut(node.keyspace);
                  link.invalidations.submit(request);
                  return request.reply();
                });
    CompletableFuture<Outcome> outcome = outcomeOf(link, removal, reply, install);
    link.puts.submit(put);
    return outcome;
  }

  /** Sends removals in bulk. The result does not fail. */
  CompletableFuture<Invalidation> send(List<Removal> removals) {
    node.ensureOpen();
    if (removals.size() == 1) {
      Removal removal = removals.get(0);
      return send(removal, removal.request(node.keyspace)).thenApply(Outcome::invalidation);
    }
    if (redis == null || removals.isEmpty()) {
      removals.forEach(this::forget);
      return completedFuture(new Invalidation(Receipt.anywhere()));
    }
    Observation observation = observe();
    List<Request> requests = new ArrayList<>(removals.size());
    List<CompletableFuture<?>> settled = new ArrayList<>(removals.size());
    for (Removal removal : removals) {
      Request request = removal.request(node.keyspace);
      requests.add(request);
      settled.add(
          request.reply().whenComplete((reply, failure) -> settle(redis, removal, failure)));
    }
    redis.invalidations.submit(requests);
    return CompletableFuture.allOf(settled.toArray(CompletableFuture[]::new))
        .handle(
            (done, failure) -> {
              Node.stop(observation, failure);
              return failure == null ? new Invalidation(Receipt.anywhere()) : Invalidation.QUEUED;
            });
  }

  private CompletableFuture<Outcome> outcomeOf(
      RedisLink redis,
      Removal removal,
      CompletableFuture<Reply> answer,
      Predicate<@Nullable Reply> install) {
    Observation observation = observe();
    return answer.handle(
        (reply, failure) -> {
          if (!install.test(reply)) {
            settle(redis, removal, failure);
          }
          Node.stop(observation, failure);
          return reply == null
              ? new Outcome(Invalidation.QUEUED, null)
              : new Outcome(new Invalidation(Receipt.at(removal.shard(), reply.head())), reply);
        });
  }

  private Observation observe() {
    return node.observeRedis("invalidate", node.settings.observations().getCurrentObservation());
  }

  private void settle(RedisLink redis, Removal removal, @Nullable Throwable failure) {
    if (failure != null) {
      redis.replay.add(removal);
    }
    forget(removal);
  }

  private void forget(Removal removal) {
    node.doubts.recent.changed(removal.subject());
    removal.locally().run();
  }
}
