package io.l1l2.cache.internal.read;

import io.l1l2.bus.NodeClock;
import io.l1l2.cache.BulkLoader;
import io.l1l2.cache.internal.concurrent.CallersContext;
import io.l1l2.cache.internal.concurrent.NodeThreads;
import io.l1l2.cache.internal.metrics.Observations;
import io.l1l2.cache.internal.model.Freshness;
import io.l1l2.cache.internal.model.OnMiss;
import org.jspecify.annotations.Nullable;

/** Makes the {@link Caller} for a read that is about to begin on this thread. */
public final class Callers {
  private final NodeThreads threads;
  private final NodeClock clock;
  private final Observations observations;
  private final Freshness freshness;

  public Callers(
      NodeThreads threads, NodeClock clock, Observations observations, Freshness freshness) {
    this.freshness = freshness;
    this.threads = threads;
    this.clock = clock;
    this.observations = observations;
  }

  public <K, V> Caller<K, V> blocking(
      OnMiss onMiss, Demand demand, @Nullable BulkLoader<K, V> loader) {
    return create(Caller.Style.BLOCKING, onMiss, demand, loader, CallersContext.NONE);
  }

  public <K, V> Caller<K, V> async(
      OnMiss onMiss, Demand demand, @Nullable BulkLoader<K, V> loader) {
    return async(onMiss, demand, loader, CallersContext.ofThisThread());
  }

  public <K, V> Caller<K, V> async(
      OnMiss onMiss, Demand demand, @Nullable BulkLoader<K, V> loader, CallersContext context) {
    return create(Caller.Style.ASYNC, onMiss, demand, loader, context);
  }

  public <K, V> Caller<K, V> refreshing(Demand demand, BulkLoader<K, V> loader) {
    return create(Caller.Style.REFRESH, OnMiss.LOAD, demand, loader, CallersContext.NONE);
  }

  /** Without a loader, it only looks in Redis. */
  public <K, V> Caller<K, V> background(
      Demand demand, @Nullable BulkLoader<K, V> loader, CallersContext context) {
    return create(
        Caller.Style.BACKGROUND,
        loader == null ? OnMiss.REPORT : OnMiss.LOAD,
        demand,
        loader,
        context);
  }

  private <K, V> Caller<K, V> create(
      Caller.Style style,
      OnMiss onMiss,
      Demand demand,
      @Nullable BulkLoader<K, V> loader,
      CallersContext context) {
    Demand inForce = demand.usesCache() && freshness.isBypassed() ? new Demand.Bypassing() : demand;
    return new Caller<>(
        style, onMiss, inForce, loader, threads, clock, observations.current(), context);
  }
}
