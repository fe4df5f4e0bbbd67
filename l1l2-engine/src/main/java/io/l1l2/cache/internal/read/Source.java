package io.l1l2.cache.internal.read;

import static java.util.Objects.requireNonNull;

import io.l1l2.bus.NodeClock;
import io.l1l2.cache.CacheLoadException;
import io.l1l2.cache.LoadRejectedException.Reason;
import io.l1l2.cache.internal.concurrent.Bulkhead;
import io.l1l2.cache.internal.concurrent.CallersContext;
import io.l1l2.cache.internal.concurrent.Lifecycle;
import io.l1l2.cache.internal.metrics.Counters;
import io.l1l2.cache.internal.metrics.Observations;
import io.l1l2.cache.internal.model.CacheSpec;
import io.l1l2.cache.internal.model.KeyMismatchException;
import io.micrometer.observation.Observation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Runs one cache's loaders: behind the guard, within the load timeout, and never in a cycle. */
public final class Source<K, V> {

  /** What a loader returned for each flight in turn, how long it took, and what it read. */
  record Loaded<V>(List<@Nullable V> values, long nanos, Recording inputs) {}

  /** The read ended before its loader had its turn. */
  static final class Unwanted extends RuntimeException {
    private static final long serialVersionUID = 1;

    Unwanted() {
      super("The read has already ended", null, false, false);
    }
  }

  /** A loader call on this thread, and the one it was made from. */
  private record Frame(Source<?, ?> source, Set<?> keys, @Nullable Frame outer) {}

  private static final ThreadLocal<@Nullable Frame> FRAMES = new ThreadLocal<>();

  private final SourceGuard guard;
  private final String name;
  private final Duration timeout;
  private final Observations observations;
  private final NodeClock clock;
  private final Lifecycle lifecycle;
  private final Counters counters;
  private final Set<Run> running = ConcurrentHashMap.newKeySet();

  public Source(
      CacheSpec<K, V> spec,
      SourceGuard guard,
      Counters counters,
      Observations observations,
      NodeClock clock,
      Lifecycle lifecycle) {
    this.guard = guard;
    this.observations = observations;
    this.clock = clock;
    this.lifecycle = lifecycle;
    this.counters = counters;
    name = spec.name();
    timeout = spec.policy().loadTimeout();
  }

  /** Whether a load's failure is its thread's own affair, and so says nothing about the source. */
  static boolean isOfTheThread(Throwable failure) {
    return failure instanceof KeyMismatchException
        || failure instanceof InterruptedException
        || failure.getCause() instanceof InterruptedException;
  }

  /** Refuses a key that a loader further up this thread's stack is loading. */
  void refuseCycle(K key) {
    for (Frame frame = FRAMES.get(); frame != null; frame = frame.outer()) {
      if (frame.source() == this && frame.keys().contains(key)) {
        throw new IllegalStateException(
            "The loader of cache '%s' reads key %s, which it is loading: a cycle"
                .formatted(name, key));
      }
    }
  }

  /** Calls the caller's loader on the caller's threads, once the guard admits it. */
  CompletableFuture<Loaded<V>> load(List<LoadFlight<K, V>> flights, Caller<K, V> caller) {
    Bulkhead.Ticket ticket = guard.ticket(caller.style != Caller.Style.REFRESH);
    ticket.urge(urgencyOf(caller));
    flights.forEach(flight -> flight.queueWith(ticket));
    var result = new CompletableFuture<Loaded<V>>();
    var unused =
        guard
            .admit(ticket)
            .whenComplete(
                (admitted, refusal) -> {
                  if (refusal == null) {
                    caller.loads.execute(() -> run(flights, caller, ticket, result));
                  } else {
                    counters.count(Counters.Event.REJECTED_LOAD);
                    result.completeExceptionally(refusal);
                  }
                });
    return result;
  }

  /** Ends loads, and waits for the bulkhead, that are overdue. Tells whether any are left. */
  public boolean tick() {
    long now = clock.real();
    guard.turnAwayOverdue();
    if (!running.isEmpty()) {
      running.stream()
          .filter(run -> now - run.startedAt >= timeout.toNanos())
          .forEach(Run::timeOut);
    }
    return !running.isEmpty() || guard.waiting() > 0;
  }

  private void run(
      List<LoadFlight<K, V>> flights,
      Caller<K, V> caller,
      Bulkhead.Ticket ticket,
      CompletableFuture<Loaded<V>> result) {
    Loaded<V> loaded = null;
    Throwable failure = null;
    try {
      Set<K> keys = new LinkedHashSet<>();
      flights.forEach(flight -> keys.add(flight.key()));
      if (caller.isOver() || lifecycle.isClosed()) {
        failure = new Unwanted();
      } else if (guard.tryStart()) {

        loaded = new Run(result).call(flights, keys, caller);
      } else {
        counters.count(Counters.Event.REJECTED_LOAD);
        failure = guard.rejected(Reason.CIRCUIT_OPEN);
      }
    } catch (Throwable e) {
      failure = e;
    } finally {
      // The permit is held for as long as the loader really runs, timed out or not.
      ticket.leave();
    }
    if (failure == null) {
      result.complete(loaded);
    } else {
      result.completeExceptionally(failure);
    }
  }

  Bulkhead.Urgency urgencyOf(Caller<K, V> caller) {
    if (!caller.style.isUrgent()) {
      return Bulkhead.Urgency.BACKGROUND;
    }
    return caller.blockedThread() == Thread.currentThread() && isLoadingOnThisThread()
        ? Bulkhead.Urgency.LOADER
        : Bulkhead.Urgency.CALLER;
  }

  private boolean isLoadingOnThisThread() {
    for (Frame frame = FRAMES.get(); frame != null; frame = frame.outer()) {
      if (frame.source() == this) {
        return true;
      }
    }
    return false;
  }

  /** One loader call. Either it or the timeout ends it, and an interrupt never outlives it. */
  private final class Run {
    final long startedAt = clock.real();
    private final Thread thread = Thread.currentThread();
    private final CompletableFuture<Loaded<V>> result;
    private boolean ended;
    private @Nullable CacheLoadException timedOut;

    Run(CompletableFuture<Loaded<V>> result) {
      this.result = result;
    }

    Loaded<V> call(List<LoadFlight<K, V>> flights, Set<K> keys, Caller<K, V> caller) {
      Observation observation = observations.startLoad(name, caller.parent);
      Frame outer = FRAMES.get();
      FRAMES.set(new Frame(Source.this, keys, outer));
      running.add(this);
      guard.watchTimeouts();
      Throwable failure = null;
      boolean succeeded = false;
      var inputs = new Recording();
      try (Observations.Scope unused = observations.open(observation);
          CallersContext.Scope alsoUnused = caller.context.open();
          Recording.Turn unusedTurn = inputs.open()) {
        long now = clock.now();
        flights.forEach(flight -> flight.aboutToLoad(now));
        var returned = requireNonNull(caller.loader).loadAll(Collections.unmodifiableSet(keys));
        requireNonNull(returned, "A bulk loader must return a map");
        // A lazy map does its loading here, so this too is under the timeout and the bulkhead.
        List<@Nullable V> values = new ArrayList<>(flights.size());
        flights.forEach(flight -> values.add(returned.get(flight.key())));
        succeeded = true;
        return new Loaded<>(values, clock.real() - startedAt, inputs);
      } catch (Error e) {
        failure = e;
        throw e;
      } catch (Throwable e) {
        failure = e;
        if (e instanceof InterruptedException) {
          thread.interrupt();
        }
        throw e instanceof RuntimeException unchecked
            ? unchecked
            : new CacheLoadException("The loader of cache '" + name + "' failed: " + e, e);
      } finally {
        FRAMES.set(outer);
        running.remove(this);
        observations.stop(observation, failure);
        end(succeeded);
      }
    }

    /** Throws in place of the loader's own outcome if the timeout came first. */
    private synchronized void end(boolean succeeded) {
      ended = true;
      if (timedOut != null) {
        var unused = Thread.interrupted();
        throw timedOut;
      }
      record(succeeded);
    }

    void timeOut() {
      CacheLoadException failure;
      synchronized (this) {
        if (ended || timedOut != null) {
          return;
        }
        String message =
            "The loader of cache '" + name + "' ran past its loadTimeout of " + timeout;
        failure = new CacheLoadException(message, new TimeoutException(message));
        timedOut = failure;
        record(false);
        thread.interrupt();
      }
      result.completeExceptionally(failure);
    }

    private void record(boolean succeeded) {
      guard.record(succeeded);
      counters.load(succeeded, clock.real() - startedAt);
    }
  }
}
