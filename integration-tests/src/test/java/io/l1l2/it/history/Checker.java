package io.l1l2.it.history;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One run's source and rules. Every load goes through here, so that it is recorded. */
final class Checker {
  private static final int SLOW_LOAD_ONE_IN = 8;
  private static final int SLOWEST_LOAD_MILLIS = 40;

  /** When the blocking read on this thread started. */
  private final ThreadLocal<@Nullable Long> callStart = new ThreadLocal<>();

  final Rows rows;
  final Findings findings = new Findings(System.nanoTime());
  final StalenessRules staleness = new StalenessRules(findings);
  final LoadRules loads = new LoadRules(findings);

  /** How many of the checked reads were of rows that derived values carried. */
  final LongAdder carriedRows = new LongAdder();

  /** How many reads and writes an injected {@code Error} ended. */
  final LongAdder struckCalls = new LongAdder();

  /** How often a wait, complete or not, named a node as confirmed. */
  final LongAdder confirmations = new LongAdder();

  /** How many calls of {@code awaitEverywhere} were complete, by the kind of write. */
  final Map<String, Long> completeWaits = new ConcurrentHashMap<>();

  /** How many of those waited a node out. */
  final LongAdder waitsForSilentNodes = new LongAdder();

  Checker(Rows rows) {
    this.rows = rows;
  }

  /** Makes a blocking read, to which the loads on this thread are attributed. */
  void read(String call, Peer peer, Consumer<Reading> action) {
    Reading read = begin(call, peer);
    callStart.set(read.start);
    try {
      action.accept(read);
    } catch (RuntimeException | Error e) {
      read.failed(e);
    }
  }

  Map<Integer, Row> load(int node, Set<Integer> keys) {
    return load(node, keys, callStart.get());
  }

  /** Reads the rows and then dawdles at times, so that writes overtake it. */
  Map<Integer, Row> load(int node, Set<Integer> keys, @Nullable Long forCallFrom) {
    List<LoadRules.Load> running = new ArrayList<>();
    Map<Integer, Row> values = new HashMap<>();
    for (int key : keys) {
      if (forCallFrom != null) {
        running.add(loads.loading(node, key, forCallFrom, System.nanoTime()));
      }
      values.put(key, rows.read(key));
    }
    dawdle();
    running.forEach(LoadRules.Load::end);
    return values;
  }

  /** Runs the loader of derived values, and then dawdles at times as well. */
  Map<Integer, Derived> derive(
      int node, Recipe recipe, Set<Integer> keys, Supplier<Map<Integer, Derived>> loader) {
    Long forCallFrom = callStart.get();
    List<LoadRules.Load> running = new ArrayList<>();
    if (forCallFrom != null) {
      keys.forEach(
          key -> running.add(loads.deriving(node, recipe, key, forCallFrom, System.nanoTime())));
    }
    try {
      Map<Integer, Derived> values = loader.get();
      dawdle();
      return values;
    } finally {
      running.forEach(LoadRules.Load::end);
    }
  }

  static void dawdle() {
    if (ThreadLocalRandom.current().nextInt(SLOW_LOAD_ONE_IN) == 0) {
      Pause.millis(ThreadLocalRandom.current().nextInt(SLOWEST_LOAD_MILLIS));
    }
  }

  /** Whether a call was allowed to fail: an injected error may end those that are under way. */
  boolean excuses(Peer peer, long start, Throwable failure) {
    boolean excused = peer.errors.excuses(start, failure);
    if (excused) {
      struckCalls.increment();
    }
    return excused;
  }

  /** Begins a read on a node. The confirmation is taken before the time, as the rules need. */
  Reading begin(String call, Peer peer) {
    long confirmed = peer.health().confirmed();
    return new Reading(call, peer, confirmed, System.nanoTime(), false);
  }

  /** A read that has started. */
  final class Reading {
    private final String call;
    private final Peer peer;
    private final long confirmed;
    private final boolean unconfirmed;
    final long start;

    private Reading(String call, Peer peer, long confirmed, long start, boolean unconfirmed) {
      this.call = call;
      this.peer = peer;
      this.confirmed = confirmed;
      this.start = start;
      this.unconfirmed = unconfirmed;
    }

    /** The same read, for an answer that only P10 binds. */
    Reading unconfirmed() {
      return new Reading("unconfirmed " + call, peer, confirmed, start, true);
    }

    void saw(int key, @Nullable Row row) {
      saw(key, row, false);
    }

    void saw(int key, @Nullable Row row, boolean askedRedis) {
      judge(call, key, row, askedRedis);
    }

    void saw(Recipe recipe, int key, @Nullable Derived value) {
      saw(recipe, key, value, row -> false);
    }

    /** Judges each row that the value carries as if this read had returned it. */
    void saw(Recipe recipe, int key, @Nullable Derived value, Predicate<@Nullable Row> askedRedis) {
      List<Integer> keys = recipe.rowsOf(key);
      for (int i = 0; i < keys.size(); i++) {
        Row row = Derived.rowOf(value, i);
        carriedRows.increment();
        judge(
            call + " of " + recipe + " " + key + ", in its row",
            keys.get(i),
            row,
            askedRedis.test(row));
      }
    }

    private void judge(String what, int key, @Nullable Row row, boolean askedRedis) {
      long version = rows.versionSeen(key, row);
      staleness.check(
          new Sighting(
              what,
              peer.id,
              key,
              version,
              start,
              System.nanoTime(),
              confirmed,
              askedRedis,
              unconfirmed));
    }

    void saw(List<Integer> keys, Map<Integer, Row> found) {
      keys.forEach(key -> saw(key, found.get(key)));
    }

    void failed(Throwable failure) {
      if (!excuses(peer, start, failure)) {
        findings.failedRead(
            call + " on node " + peer.id + " from " + findings.time(start), failure);
      }
    }
  }
}
