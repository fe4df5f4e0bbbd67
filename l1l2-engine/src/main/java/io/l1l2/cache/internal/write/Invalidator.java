package io.l1l2.cache.internal.write;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.l1l2.bus.Keyspace;
import io.l1l2.cache.Invalidation;
import io.l1l2.cache.internal.concurrent.Lifecycle;
import io.l1l2.cache.internal.l2.InvalidationRequest;
import io.l1l2.cache.internal.l2.Invalidations;
import io.l1l2.cache.internal.l2.Outcome;
import io.l1l2.cache.internal.l2.WriteReply;
import io.l1l2.cache.internal.model.Doubts;
import io.l1l2.cache.internal.model.RecentChanges;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * Sends a node's invalidations, and has the node forget each subject after the reply or the
 * timeout, before the writer hears the outcome. Forgetting it any earlier would not be enough:
 *
 * <ol>
 *   <li>The writer removes the key from L1, and sends its request.
 *   <li>A reader misses, and gets the old value from Redis before that request arrives.
 *   <li>The writer returns, and its own node still serves the old value.
 * </ol>
 */
public final class Invalidator {
  /** An invalidation, and how this node forgets its subject. */
  public record Item(InvalidationRequest request, Runnable forget) {}

  private final Invalidations link;
  private final Keyspace keyspace;
  private final RecentChanges recent;
  private final Lifecycle lifecycle;
  private final RecentWriters writers;
  private final Doubts doubts;
  private final Everywhere everywhere;

  public Invalidator(
      Invalidations link,
      Keyspace keyspace,
      RecentChanges recent,
      Lifecycle lifecycle,
      RecentWriters writers,
      Doubts doubts,
      Everywhere everywhere) {
    this.everywhere = everywhere;
    this.doubts = doubts;
    this.writers = writers;
    this.link = link;
    this.keyspace = keyspace;
    this.recent = recent;
    this.lifecycle = lifecycle;
  }

  /** The items for a cache or a tag, which has a generation in every shard. */
  public List<Item> inEveryShard(String subject, Runnable forget) {
    return IntStream.range(0, keyspace.shards())
        .mapToObj(shard -> new Item(new InvalidationRequest(shard, subject), forget))
        .toList();
  }

  /** Sends invalidations in bulk. The result does not fail. */
  public CompletableFuture<Invalidation> send(List<Item> items) {
    lifecycle.ensureOpen();
    if (items.isEmpty()) {
      return completedFuture(new WriteResult(Outcome.acknowledged(), List.of(), everywhere));
    }
    List<InvalidationRequest> requests = new ArrayList<>(items.size());
    for (Item item : items) {
      requests.add(item.request());
      writers.began(item.request());
    }
    List<CompletableFuture<WriteReply>> replies = link.invalidate(requests);
    List<CompletableFuture<Invalidation>> outcomes = new ArrayList<>(items.size());
    for (int i = 0; i < items.size(); i++) {
      Item item = items.get(i);
      outcomes.add(
          replies
              .get(i)
              .thenApply(
                  reply -> {
                    writers.ended(item.request(), reply.outcome().isAcknowledged());
                    forget(item);
                    return new WriteResult(reply.outcome(), requests, everywhere);
                  }));
    }
    if (outcomes.size() == 1) {
      return outcomes.get(0);
    }
    return CompletableFuture.allOf(outcomes.toArray(CompletableFuture[]::new))
        .thenApply(
            all ->
                new WriteResult(
                    outcomes.stream().allMatch(outcome -> outcome.join().isAcknowledged())
                        ? Outcome.acknowledged()
                        : Outcome.QUEUED,
                    requests,
                    everywhere));
  }

  /** What the writer of one key is told. */
  Invalidation resultOf(Item item, Outcome outcome) {
    return new WriteResult(outcome, List.of(item.request()), everywhere);
  }

  /** Ends a write whose request has had its reply. */
  void forget(Item item) {
    recent.changed(item.request().subject());
    item.forget().run();
    doubts.doubtDerived(item.request().subject());
  }

  /** The same for a write whose value has already taken the old one's place in L1. */
  void replaced(Item item) {
    recent.changed(item.request().subject());
    doubts.doubtDerived(item.request().subject());
  }
}
