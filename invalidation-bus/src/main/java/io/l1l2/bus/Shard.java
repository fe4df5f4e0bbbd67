package io.l1l2.bus;

import java.util.concurrent.TimeUnit;

/** What a node has for one shard. No round trip spans two. */
final class Shard {
  /**
   * The server's clock showed {@code millis} at some point after this node's real {@code nanos}.
   */
  private record ServerTime(long millis, long nanos) {}

  final int number;
  final String headKey;
  final String logKey;
  final ShardLog log;
  final Breaker breaker;
  private volatile ServerTime serverTime = new ServerTime(0, System.nanoTime());

  Shard(Keyspace keyspace, int number, ShardLog log) {
    this.number = number;
    this.log = log;
    headKey = keyspace.prefix(number) + "head";
    logKey = keyspace.prefix(number) + "log";
    String namespace = "namespace '" + keyspace.namespace() + "'";
    breaker =
        new Breaker(keyspace.shards() == 1 ? namespace : "shard " + number + " of " + namespace);
  }

  /** Takes in the time of a script that was sent at this {@link System#nanoTime}. */
  void scriptRanAt(long serverMillis, long sentAtNanos) {
    serverTime = new ServerTime(serverMillis, sentAtNanos);
  }

  /** The most that the server's clock can show now, reckoned from the last script. */
  long latestServerMillis() {
    ServerTime last = serverTime;
    return last.millis() + TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - last.nanos()) + 1;
  }
}
