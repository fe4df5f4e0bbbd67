package io.l1l2.cache.internal.l2;

import io.l1l2.cache.internal.metrics.Counters;
import io.l1l2.cache.internal.metrics.LinkState;
import io.l1l2.cache.internal.model.CacheSpec;
import io.l1l2.cache.internal.model.Confirmations;
import io.l1l2.cache.internal.model.Freshness;
import io.l1l2.cache.internal.model.Lifetimes;
import io.l1l2.cache.internal.values.Isolation;
import java.util.concurrent.CompletableFuture;

/** A node's way to L2 and to the other nodes: {@link RedisLink}, or {@link NoRedis}. */
public interface Link extends Confirmations, Invalidations {
  /** The parts of L2 that one cache uses. */
  record Tier<V>(RemoteReads<V> reads, RemoteWrites writes, RemoteLastValues<V> lastValues) {}

  void start();

  <V> Tier<V> tierOf(
      CacheSpec<?, V> spec,
      Freshness freshness,
      Lifetimes<V> lifetimes,
      Isolation<V> isolation,
      Counters counters);

  /** Applies every change up to the receipt's, or else distrusts the shards that it may be in. */
  CompletableFuture<Void> catchUp(Receipt receipt);

  /** Called at each tick of the timer. */
  void renewLeases();

  /** Called at each tick of the maintenance thread. */
  void replayInvalidations();

  LinkState state();

  /** Sends what is waiting, within a bound, and then stops. */
  void flushAndStop();

  /** Closes the connections, once the node's threads have stopped using them. */
  void disconnect();
}
