package io.l1l2.operations;

import static java.util.stream.Collectors.joining;

import io.l1l2.bus.Keyspace;
import io.l1l2.operations.ShardHistory.Dated;
import io.l1l2.operations.ShardHistory.Place;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.redisson.api.RedissonClient;

/** The logs of all shards as one. */
final class ChangeLog {
  /** One call reaches every shard within this time. */
  private static final Duration SPREAD = Duration.ofSeconds(1);

  private final RedissonClient client;
  private final Keyspace keyspace;

  ChangeLog(RedissonClient client, Keyspace keyspace) {
    this.client = client;
    this.keyspace = keyspace;
  }

  Changes read(@Nullable String cache, @Nullable String key, @Nullable String cursor, int limit) {
    List<Place> places = new ArrayList<>(places(cursor));
    Predicate<Change> wanted =
        change ->
            cache == null
                || change.kind() == Change.Kind.RESET
                || (cache.equals(change.cache())
                    && (key == null || change.name() == null || change.name().equals(key)));
    List<Dated> all = new ArrayList<>();
    boolean missed = false;
    for (int shard = 0; shard < keyspace.shards(); shard++) {
      if (cache == null || key == null || shard == keyspace.shardOf(Names.subjectOf(cache, key))) {
        var redis = new ShardReader(client, keyspace, shard);
        var history = ShardHistory.read(redis, shard, places.get(shard), wanted, limit + 1);
        all.addAll(history.changes());
        places.set(shard, history.end());
        missed |= !history.reachedStart();
      }
    }
    all.sort(Comparator.comparing(Dated::by));
    List<Change> changes = joined(all);
    int excess = Math.max(0, changes.size() - limit);
    return new Changes(
        List.copyOf(changes.subList(excess, changes.size())),
        places.stream().map(place -> place.seq() + "-" + place.mark()).collect(joining(".")),
        cursor != null && (missed || excess > 0));
  }

  private List<Place> places(@Nullable String cursor) {
    if (cursor == null) {
      return Collections.nCopies(keyspace.shards(), Place.START);
    }
    List<String> parts = List.of(cursor.split("\\.", -1));
    if (parts.size() != keyspace.shards()
        || !parts.stream().allMatch(part -> part.matches("\\d{1,15}-\\w{1,16}"))) {
      throw new IllegalArgumentException("Not a cursor of this namespace's changes");
    }
    return parts.stream()
        .map(part -> part.split("-", 2))
        .map(part -> new Place(Long.parseLong(part[0]), part[1]))
        .toList();
  }

  /** A change to a cache or a tag is in every shard's log. This makes it one change again. */
  private static List<Change> joined(List<Dated> sorted) {
    List<Change> changes = new ArrayList<>();
    Map<List<?>, List<Integer>> alike = new HashMap<>();
    for (Dated dated : sorted) {
      Change change = dated.change();
      if (change.kind() == Change.Kind.KEY || change.kind() == Change.Kind.REFRESH) {
        changes.add(change);
        continue;
      }
      List<Integer> earlier =
          alike.computeIfAbsent(
              Arrays.asList(change.kind(), change.cache(), change.name(), change.node()),
              what -> new ArrayList<>());
      earlier.removeIf(at -> isLongBefore(changes.get(at), change));
      Integer first =
          earlier.stream()
              .filter(at -> !changes.get(at).shards().containsAll(change.shards()))
              .findFirst()
              .orElse(null);
      if (first == null) {
        earlier.add(changes.size());
        changes.add(change);
      } else {
        changes.set(first, withShardsOf(changes.get(first), change));
      }
    }
    return changes;
  }

  private static boolean isLongBefore(Change first, Change next) {
    return first.time() != null
        && next.time() != null
        && first.time().plus(SPREAD).isBefore(next.time());
  }

  private static Change withShardsOf(Change first, Change next) {
    List<Integer> shards =
        Stream.concat(first.shards().stream(), next.shards().stream()).sorted().toList();
    return new Change(
        first.time(), first.node(), first.kind(), first.cache(), first.name(), shards);
  }
}
