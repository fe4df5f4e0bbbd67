package io.l1l2.it.history;

import io.l1l2.cache.FallbackWatch;
import io.l1l2.cache.TieredCache;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One node's handles that never wait: on rows, on derived values, and in a chain whose loaders each
 * read the handle before. A handle that is confirmed is held to every promise. Any other, and all
 * that is made from one, is held only to P10.
 */
final class Handles implements Runnable {
  /** A row of each cache that is shared, and one that is copied. All are hot. */
  static final List<Integer> KEYS = List.of(8, 9, 10, 11);

  /** This row is never absent. */
  private static final int CHAINED_KEY = 9;

  private static final int CHAIN_LENGTH = 4;
  private static final Row NO_ROW = new Row(-1, 0, null);
  private static final Derived NO_VALUE = new Derived(NO_ROW, NO_ROW);

  private final Checker checker;
  private final Peer peer;
  private final Map<Integer, FallbackWatch<Row>> rows;
  private final List<OfDerived> derived = new ArrayList<>();
  private final TieredCache<Integer, Derived> links;
  private final List<FallbackWatch<Derived>> chain = new CopyOnWriteArrayList<>();

  private record OfDerived(Recipe recipe, int key, FallbackWatch<Derived> handle) {}

  Handles(Checker checker, Peer peer) {
    this.checker = checker;
    this.peer = peer;
    rows =
        KEYS.stream()
            .collect(Collectors.toMap(key -> key, key -> peer.cacheOf(key).watch(key, NO_ROW)));
    for (Recipe recipe : Recipe.values()) {
      int key = KEYS.get(derived.size());
      derived.add(new OfDerived(recipe, key, peer.derived.of(recipe).watch(key, NO_VALUE)));
    }
    links = peer.caches.define("chain", Integer.class, Derived.class).build(this::link);
    for (int depth = 0; depth < CHAIN_LENGTH; depth++) {
      chain.add(links.watch(depth, NO_VALUE));
    }
  }

  @Override
  public void run() {
    readAll();
    Pause.millis(20);
  }

  void readAll() {
    for (int depth = CHAIN_LENGTH; depth >= 0; depth--) {
      readLink(depth);
    }
    derived.forEach(each -> checker.read("fallback handle", peer, read -> read(read, each)));
    rows.forEach(
        (key, handle) -> checker.read("fallback handle", peer, read -> read(read, key, handle)));
  }

  private Derived link(int depth) {
    return depth == 0 ? Derived.of(rows.get(CHAINED_KEY).get(), null) : chain.get(depth - 1).get();
  }

  /** The last link has no handle, so nothing but a doubt ends its value early. */
  private void readLink(int depth) {
    checker.read(
        "link " + depth + " of the chain of handles",
        peer,
        read -> {
          Row row = (depth == CHAIN_LENGTH ? links.get(depth) : chain.get(depth).get()).first();
          if (!NO_ROW.equals(row)) {
            read.unconfirmed().saw(CHAINED_KEY, row);
          }
        });
  }

  private static void read(Checker.Reading read, int key, FallbackWatch<Row> handle) {
    if (handle.age().isPresent()) {
      (handle.isConfirmed() ? read : read.unconfirmed()).saw(key, orNull(handle.get(), NO_ROW));
    }
  }

  private static void read(Checker.Reading read, OfDerived each) {
    FallbackWatch<Derived> handle = each.handle();
    if (handle.age().isPresent()) {
      (handle.isConfirmed() ? read : read.unconfirmed())
          .saw(each.recipe(), each.key(), orNull(handle.get(), NO_VALUE));
    }
  }

  /** A handle that has had a value gives its fallback for an absence. */
  private static <V> @Nullable V orNull(V value, V fallback) {
    return value.equals(fallback) ? null : value;
  }
}
