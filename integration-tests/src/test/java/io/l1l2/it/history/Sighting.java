package io.l1l2.it.history;

/**
 * One key's outcome in one read.
 *
 * @param version as {@link Rows#versionSeen} gives it
 * @param confirmed a time that the node had reported as confirmed before the read started
 * @param askedRedis whether the answer is known to come from a request sent during this read
 * @param unconfirmed whether it came by way of a handle that never waits, and may be of any age
 */
record Sighting(
    String call,
    int node,
    int key,
    long version,
    long start,
    long end,
    long confirmed,
    boolean askedRedis,
    boolean unconfirmed) {
  Sighting(
      String call,
      int node,
      int key,
      long version,
      long start,
      long end,
      long confirmed,
      boolean askedRedis) {
    this(call, node, key, version, start, end, confirmed, askedRedis, false);
  }
}
