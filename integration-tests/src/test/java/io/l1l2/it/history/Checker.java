package io.l1l2.it.history;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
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

  Checker(Rows rows) {
    this.rows = rows;
  }

  /** Attributes the loads on this thread to a call that starts at this time. */
  void calling(long start) {
    callStart.set(start);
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

  static void dawdle() {
    if (ThreadLocalRandom.current().nextInt(SLOW_LOAD_ONE_IN) == 0) {
      Pause.millis(ThreadLocalRandom.current().nextInt(SLOWEST_LOAD_MILLIS));
    }
  }

  /** Begins a read on a node. The confirmation is taken before the time, as the rules need. */
  Reading begin(String call, Peer peer) {
    long confirmed = peer.health().confirmed();
    return new Reading(call, peer.id, confirmed, System.nanoTime());
  }

  /** A read that has started. */
  final class Reading {
    private final String call;
    private final int node;
    private final long confirmed;
    final long start;

    private Reading(String call, int node, long confirmed, long start) {
      this.call = call;
      this.node = node;
      this.confirmed = confirmed;
      this.start = start;
    }

    void saw(int key, @Nullable Row row) {
      saw(key, row, false);
    }

    void saw(int key, @Nullable Row row, boolean askedRedis) {
      long version = rows.versionSeen(key, row);
      staleness.check(
          new Sighting(call, node, key, version, start, System.nanoTime(), confirmed, askedRedis));
    }

    void saw(List<Integer> keys, Map<Integer, Row> found) {
      keys.forEach(key -> saw(key, found.get(key)));
    }

    void failed(Throwable failure) {
      findings.failedRead(call + " on node " + node + " from " + findings.time(start), failure);
    }
  }
}
