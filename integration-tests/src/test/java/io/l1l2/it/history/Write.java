package io.l1l2.it.history;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** One call that changes some rows and tells the cache. Its times fill in as they become known. */
final class Write {
  static final long NEVER = Long.MAX_VALUE;

  final String call;
  final int node;
  final long start;
  volatile long end = NEVER;

  /** A time by which Redis had acknowledged it: its end, or when its node's queue was empty. */
  volatile long acknowledged = NEVER;

  private final Map<Integer, Long> catchUps = new ConcurrentHashMap<>();

  /** From when P10 binds each node's reads, and from when its handles that never wait. */
  final Map<Integer, Long> inForceAt = new ConcurrentHashMap<>();

  final Map<Integer, Long> inHandlesAt = new ConcurrentHashMap<>();

  Write(String call, int node, long start) {
    this.call = call;
    this.node = node;
    this.start = start;
  }

  /** Notes that a node's {@code catchUp} with this write's receipt has returned. */
  void caughtUp(int otherNode, long time) {
    catchUps.putIfAbsent(otherNode, time);
  }

  long caughtUpAt(int otherNode) {
    return catchUps.getOrDefault(otherNode, NEVER);
  }
}
