package io.l1l2.cache.internal.mirror;

import io.l1l2.bus.Keyspace;
import io.l1l2.cache.internal.l2.InvalidationRequest;
import io.l1l2.cache.internal.l2.Invalidations;
import io.l1l2.cache.internal.l2.Link;
import io.l1l2.cache.internal.l2.Outcome;
import io.l1l2.cache.internal.l2.WriteReply;
import io.l1l2.cache.internal.model.Address;
import io.l1l2.cache.internal.model.Addresses;
import io.l1l2.cache.internal.names.Subjects;
import io.l1l2.cache.internal.write.Everywhere;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * The other side: a namespace that gets this node's invalidations, with shards of its own. Only the
 * node's own writes go there, and never what it hears from a log, so two sides cannot loop.
 */
public record Mirror(Link link, Keyspace keyspace, Everywhere fleet) {
  /** Sends invalidations to both sides at once. */
  public Invalidations alongside(Invalidations home) {
    return requests -> {
      List<CompletableFuture<WriteReply>> replies = home.invalidate(requests);
      CompletableFuture<Boolean> mirrored = invalidate(requests);
      return replies.stream().map(reply -> reply.thenCombine(mirrored, Mirror::ofBoth)).toList();
    };
  }

  /** Tells whether the other side has acknowledged them all. The rest wait in its own queue. */
  public CompletableFuture<Boolean> invalidate(List<InvalidationRequest> requests) {
    List<CompletableFuture<WriteReply>> replies = link.invalidate(there(requests));
    return CompletableFuture.allOf(replies.toArray(CompletableFuture[]::new))
        .thenApply(
            all -> replies.stream().allMatch(reply -> reply.join().outcome().isAcknowledged()));
  }

  /**
   * The home side's reply, acknowledged only if both sides are. Its receipt names no position, so
   * that it works on either side.
   */
  static WriteReply ofBoth(WriteReply home, boolean mirrored) {
    Outcome outcome =
        mirrored && home.outcome().isAcknowledged() ? Outcome.acknowledged() : Outcome.QUEUED;
    if (home instanceof WriteReply.Stored stored) {
      return new WriteReply.Stored(outcome, stored.at());
    } else if (home instanceof WriteReply.Leased leased) {
      return new WriteReply.Leased(outcome, leased.lease());
    } else if (home instanceof WriteReply.Removed) {
      return new WriteReply.Removed(outcome);
    }
    return home instanceof WriteReply.Alone ? new WriteReply.Alone(outcome) : home;
  }

  /** A cache or a tag has a request for each shard here, and needs one for each shard there. */
  List<InvalidationRequest> there(List<InvalidationRequest> requests) {
    List<InvalidationRequest> moved = new ArrayList<>(requests.size());
    Set<String> wider = new HashSet<>();
    for (InvalidationRequest request : requests) {
      if (Subjects.kind(request.subject()) == Subjects.ENTRY) {
        moved.add(there(request));
      } else if (wider.add(request.subject())) {
        for (int shard = 0; shard < keyspace.shards(); shard++) {
          moved.add(new InvalidationRequest(shard, request.subject()));
        }
      }
    }
    return moved;
  }

  InvalidationRequest there(InvalidationRequest entry) {
    return new InvalidationRequest(
        keyspace.shardOf(entry.subject()),
        entry.subject(),
        entry.lagMillis(),
        entry.version(),
        entry.floorMillis());
  }

  Address there(Address address) {
    List<String> cacheAndTags = address.generations().subjects();
    return Addresses.ofInput(
        keyspace, address.subject(), cacheAndTags.subList(1, cacheAndTags.size()));
  }
}
