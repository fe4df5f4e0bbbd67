package io.l1l2.cache.internal.read;

import static java.util.Objects.requireNonNull;

import io.l1l2.bus.NodeClock;
import io.l1l2.cache.BulkLoader;
import io.l1l2.cache.CacheLoadException;
import io.l1l2.cache.internal.concurrent.CallerQueue;
import io.l1l2.cache.internal.concurrent.CallersContext;
import io.l1l2.cache.internal.concurrent.Failures;
import io.l1l2.cache.internal.concurrent.NodeThreads;
import io.l1l2.cache.internal.l2.Route;
import io.l1l2.cache.internal.model.Entry;
import io.l1l2.cache.internal.model.OnMiss;
import io.micrometer.observation.Observation;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Who is reading past L1, one key or many: what they accept, their loader, and their threads. */
public final class Caller<K, V> {
  /** Where the steps and the loader run. */
  public enum Style {
    /** On the caller's own thread. */
    BLOCKING,
    /** On the node's threads. */
    ASYNC,
    /** On the node's threads, and behind every other caller at the bulkhead. */
    BACKGROUND,
    /**
     * On the thread of a reader who has a value, and so waits neither for others nor for a permit.
     */
    REFRESH;

    boolean isOnCallersThread() {
      return this == BLOCKING || this == REFRESH;
    }

    /** Whether somebody needs the answer. */
    boolean isUrgent() {
      return this == BLOCKING || this == ASYNC;
    }
  }

  final Style style;
  public final OnMiss onMiss;
  public final Demand demand;
  public final @Nullable BulkLoader<K, V> loader;
  final Route route;
  final Executor steps;
  public final Executor loads;
  final long startedAt;
  final long startedAtRealTime;
  final @Nullable Observation parent;
  final CallersContext context;
  private final @Nullable CallerQueue queue;
  private final AtomicBoolean over;

  Caller(
      Style style,
      OnMiss onMiss,
      Demand demand,
      @Nullable BulkLoader<K, V> loader,
      NodeThreads threads,
      NodeClock clock,
      @Nullable Observation parent,
      CallersContext context) {
    route = Route.ANY;
    this.context = context;
    this.style = style;
    this.onMiss = onMiss;
    this.demand = demand;
    this.loader = loader;
    this.parent = parent;
    queue = style.isOnCallersThread() ? new CallerQueue(threads.workers) : null;
    steps = queue != null ? queue : threads.workers;
    loads = queue != null ? queue : threads.loaders;
    startedAt = clock.now();
    startedAtRealTime = clock.real();
    over = new AtomicBoolean();
  }

  private Caller(Caller<K, V> same, OnMiss onMiss, Demand demand, Route route) {
    this.route = route;
    this.onMiss = onMiss;
    this.demand = demand;
    loader = onMiss == OnMiss.LOAD ? same.loader : null;
    style = same.style;
    parent = same.parent;
    context = same.context;
    queue = same.queue;
    steps = same.steps;
    loads = same.loads;
    startedAt = same.startedAt;
    startedAtRealTime = same.startedAtRealTime;
    over = same.over;
  }

  /** The same caller, only looking. */
  Caller<K, V> withoutLoading() {
    return new Caller<>(this, OnMiss.REPORT, demand, route);
  }

  Caller<K, V> by(Route newRoute) {
    return new Caller<>(this, onMiss, demand, newRoute);
  }

  /** The same caller, reading for a loader. */
  Caller<K, V> forInput() {
    return new Caller<>(this, onMiss, new Demand.AsInput(demand), route);
  }

  /** The same caller, running the loader for itself. */
  public Caller<K, V> fromSource() {
    return new Caller<>(this, onMiss, new Demand.FromSource(), route);
  }

  @Nullable Thread blockedThread() {
    return queue == null ? null : queue.caller;
  }

  public boolean accepts(Entry<V> entry) {
    return demand.accepts(entry, startedAt);
  }

  /** Whether nobody wants the answer any more. The loader must then not be called. */
  public boolean isOver() {
    return over.get();
  }

  public void end() {
    over.set(true);
    if (queue != null) {
      queue.leave();
    }
  }

  /** Runs a blocking read's steps on this thread until it has its result. */
  public <T> T await(CompletableFuture<T> future) {
    try {
      requireNonNull(queue).runUntil(future);
      return Failures.join(future);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CacheLoadException("Interrupted while reading", e);
    } finally {
      end();
    }
  }
}
