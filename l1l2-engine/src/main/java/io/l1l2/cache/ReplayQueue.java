package io.l1l2.cache;

import io.l1l2.bus.Keyspace;
import io.l1l2.bus.Request;
import io.l1l2.bus.RequestQueue;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Invalidations that Redis has not acknowledged. While one waits, this node bypasses L2 for what it
 * covers. An item leaves only when a request sent after its latest enqueue is acknowledged. A full
 * shard trades its keys for clears of their caches, or else everything for the whole shard; nothing
 * is ever dropped.
 */
final class ReplayQueue {
  private static final Logger log = LoggerFactory.getLogger(ReplayQueue.class);

  private final Keyspace keyspace;
  private final RequestQueue invalidations;
  private final int limit;
  private final List<Shard> shards;
  private final AtomicBoolean collapsed = new AtomicBoolean();

  ReplayQueue(Keyspace keyspace, RequestQueue invalidations, int limit) {
    this.keyspace = keyspace;
    this.invalidations = invalidations;
    this.limit = limit;
    shards = IntStream.range(0, keyspace.shards()).mapToObj(Shard::new).toList();
  }

  void add(Removal removal) {
    shards.get(removal.shard()).add(removal);
  }

  boolean covers(Address address) {
    Shard shard = shards.get(address.shard());
    return shard.size > 0 && shard.covers(address);
  }

  int size() {
    return shards.stream().mapToInt(shard -> shard.size).sum();
  }

  /** Sends the items of each shard that is up and is not being replayed already. */
  void replay(IntPredicate isUp) {
    if (collapsed.get() && size() == 0) {
      collapsed.set(false);
    }
    for (Shard shard : shards) {
      if (shard.size > 0 && isUp.test(shard.number)) {
        List<Request> requests = new ArrayList<>();
        for (Removal removal : shard.takeTurn()) {
          Request request = removal.request(keyspace);
          requests.add(request);
          var unused =
              request.reply().whenComplete((reply, failure) -> shard.ended(removal, reply != null));
        }
        invalidations.submit(requests);
      }
    }
  }

  private final class Shard {
    final int number;
    volatile int size;
    private final Map<String, Removal> items = new HashMap<>();
    private int replaying;

    Shard(int number) {
      this.number = number;
    }

    synchronized void add(Removal removal) {
      enqueue(removal);
      if (items.size() > limit) {
        if (!collapsed.getAndSet(true)) {
          log.warn(
              "More than {} invalidations are queued for a shard of namespace '{}': clearing instead",
              limit,
              keyspace.namespace());
        }
        collapse();
      }
      size = items.size();
    }

    synchronized boolean covers(Address address) {
      return items.containsKey(Subjects.SHARD) || address.dependsOn(items::containsKey);
    }

    synchronized List<Removal> takeTurn() {
      if (replaying > 0) {
        return List.of();
      }
      replaying = items.size();
      return List.copyOf(items.values());
    }

    @SuppressWarnings("ReferenceEquality") // Each enqueue makes a new item, equal or not.
    synchronized void ended(Removal sent, boolean acknowledged) {
      replaying--;
      if (acknowledged && items.get(sent.subject()) == sent) {
        items.remove(sent.subject());
        size = items.size();
      }
    }

    private void enqueue(Removal removal) {
      items.merge(removal.subject(), removal, (earlier, later) -> later.after(earlier));
    }

    private void collapse() {
      List<String> entries =
          items.keySet().stream().filter(s -> Subjects.kind(s) == Subjects.ENTRY).toList();
      entries.forEach(items::remove);
      entries.stream()
          .map(entry -> Subjects.cache(Subjects.cacheOf(entry)))
          .distinct()
          .forEach(cache -> enqueue(new Removal(number, cache, () -> {})));
      if (items.size() > Math.max(1, limit / 2)) {
        items.clear();
        enqueue(new Removal(number, Subjects.SHARD, () -> {}));
      }
    }
  }
}
