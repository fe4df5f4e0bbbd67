package io.l1l2.cache.internal.l2;

import static java.util.Objects.requireNonNull;

import io.l1l2.bus.Keyspace;
import io.l1l2.bus.Request;
import io.l1l2.bus.RequestQueue;
import io.l1l2.cache.internal.model.Address;
import io.l1l2.cache.internal.names.Subjects;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Invalidations that Redis has not acknowledged. While one waits, this node bypasses L2 for what it
 * covers. An item leaves only when a request sent after its latest enqueue is acknowledged. Nothing
 * is ever dropped: when a shard's queue is full, the keys of the cache that has the most are
 * replaced by a clear of that cache. Only if that makes no room, one invalidation of the whole
 * shard replaces everything.
 */
final class ReplayQueue {
  private static final Logger log = LoggerFactory.getLogger(ReplayQueue.class);

  private final Keyspace keyspace;
  private final RequestQueue invalidations;
  private final int limit;
  private final List<Shard> shards;
  private boolean collapsed;

  /**
   * The subject of a collapse. The next replay logs it, so that no writer's call depends on that.
   */
  private volatile @Nullable String unloggedClear;

  ReplayQueue(Keyspace keyspace, RequestQueue invalidations, int limit) {
    this.keyspace = keyspace;
    this.invalidations = invalidations;
    this.limit = limit;
    shards = IntStream.range(0, keyspace.shards()).mapToObj(Shard::new).toList();
  }

  void add(InvalidationRequest item) {
    String clear = shards.get(item.shard()).enqueueWithinLimit(item);
    if (clear != null) {
      unloggedClear = clear;
    }
  }

  boolean covers(Address address) {
    Shard shard = shards.get(address.shard());
    return shard.size > 0 && shard.covers(address);
  }

  /** Whether this invalidation, or one that has taken its place, is still waiting. */
  boolean holds(InvalidationRequest item) {
    return shards.get(item.shard()).holds(item.subject());
  }

  int size() {
    return shards.stream().mapToInt(shard -> shard.size).sum();
  }

  /** Sends the items of each shard that is up and is not being replayed already. */
  synchronized void replay(IntPredicate isUp) {
    for (Shard shard : shards) {
      shard.replaying.removeIf(request -> request.reply().isDone());
      if (shard.size > 0 && shard.replaying.isEmpty() && isUp.test(shard.number)) {
        List<Request> requests = new ArrayList<>();
        for (InvalidationRequest item : shard.items()) {
          Request request = item.plain(keyspace);
          requests.add(request);
          var unused = request.reply().thenRun(() -> shard.acknowledged(item));
        }
        invalidations.submit(requests);
        shard.replaying = new ArrayList<>(requests); // Only now is each sure to end.
      }
    }
    logCollapse();
  }

  /** Logs the first collapse since the queue was last empty. */
  private void logCollapse() {
    String clear = unloggedClear;
    if (clear != null && !collapsed) {
      log.warn(
          "More than {} invalidations are queued for a shard of namespace '{}': clearing {} instead",
          limit,
          keyspace.namespace(),
          clear.equals(Subjects.SHARD) ? "the shard" : "cache '" + Subjects.cacheOf(clear) + "'");
    }
    if (clear != null) {
      unloggedClear = null;
    }
    collapsed = (collapsed || clear != null) && size() > 0;
  }

  private final class Shard {
    final int number;
    volatile int size;

    /** Guarded by the queue's lock, and not the shard's. */
    List<Request> replaying = new ArrayList<>();

    /** The items for entries, by cache and then by subject. */
    private final Map<String, Map<String, InvalidationRequest>> entries = new HashMap<>();

    /** The items for caches, tags and the shard, by subject. */
    private final Map<String, InvalidationRequest> wider = new HashMap<>();

    Shard(int number) {
      this.number = number;
    }

    synchronized boolean covers(Address address) {
      return wider.containsKey(Subjects.SHARD)
          || address.dependsOn(subject -> groupOf(subject).containsKey(subject));
    }

    synchronized boolean holds(String subject) {
      return wider.containsKey(Subjects.SHARD)
          || groupOf(subject).containsKey(subject)
          || (Subjects.kind(subject) == Subjects.ENTRY
              && wider.containsKey(Subjects.cache(Subjects.cacheOf(subject))));
    }

    synchronized List<InvalidationRequest> items() {
      List<InvalidationRequest> items = new ArrayList<>(wider.values());
      entries.values().forEach(ofCache -> items.addAll(ofCache.values()));
      return items;
    }

    @SuppressWarnings("ReferenceEquality") // Each enqueue makes a new item, equal or not.
    synchronized void acknowledged(InvalidationRequest sent) {
      Map<String, InvalidationRequest> group = groupOf(sent.subject());
      if (group.get(sent.subject()) == sent) {
        group.remove(sent.subject());
        size = size - 1;
        if (group.isEmpty() && group != wider) {
          entries.remove(Subjects.cacheOf(sent.subject()));
        }
      }
    }

    private Map<String, InvalidationRequest> groupOf(String subject) {
      return Subjects.kind(subject) == Subjects.ENTRY
          ? entries.getOrDefault(Subjects.cacheOf(subject), Map.of())
          : wider;
    }

    /**
     * Returns the subject of the clear that made room, if any. It is queued before the rest goes.
     */
    synchronized @Nullable String enqueueWithinLimit(InvalidationRequest item) {
      enqueue(item);
      if (size <= limit) {
        return null;
      }
      if (!entries.isEmpty()) {
        String cache =
            Collections.max(entries.entrySet(), Comparator.comparingInt(e -> e.getValue().size()))
                .getKey();
        enqueue(new InvalidationRequest(number, Subjects.cache(cache)));
        size = size - requireNonNull(entries.remove(cache)).size();
        if (size <= limit) {
          return Subjects.cache(cache);
        }
      }
      enqueue(new InvalidationRequest(number, Subjects.SHARD));
      wider.keySet().retainAll(Set.of(Subjects.SHARD));
      entries.clear();
      size = 1;
      return Subjects.SHARD;
    }

    private void enqueue(InvalidationRequest item) {
      String subject = item.subject();
      Map<String, InvalidationRequest> group =
          Subjects.kind(subject) == Subjects.ENTRY
              ? entries.computeIfAbsent(Subjects.cacheOf(subject), cache -> new HashMap<>())
              : wider;
      int before = group.size();
      try {
        group.merge(subject, item, (earlier, later) -> later.after(earlier));
      } finally { // A map that runs out of memory as it grows has the item all the same.
        size = size + group.size() - before;
      }
    }
  }
}
