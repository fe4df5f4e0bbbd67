package io.l1l2.cache;

import static java.util.Objects.requireNonNull;

import io.l1l2.cache.LoadRejectedException.Reason;
import io.micrometer.observation.Observation;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Runs one cache's loaders: behind the guard, within the load timeout, and never in a cycle. */
final class Source<K, V> {

  /** What a loader returned, and how long it took. */
  record Loaded<K, V>(Map<K, ? extends @Nullable V> values, long nanos) {}

  /** The call ended before its loader had its turn. */
  static final class Unwanted extends RuntimeException {
    private static final long serialVersionUID = 1;

    Unwanted() {
      super("The read has already ended", null, false, false);
    }
  }

  /** A loader call on this thread, and the one it was made from. */
  private record Frame(Source<?, ?> source, Set<?> keys, @Nullable Frame outer) {}

  private static final ThreadLocal<@Nullable Frame> FRAMES = new ThreadLocal<>();

  final SourceGuard guard;
  private final String name;
  private final Duration timeout;
  private final Node node;
  private final Counters counters;
  private final Set<Run> running = ConcurrentHashMap.newKeySet();

  Source(CacheSpec<K, V> spec, Node node, Counters counters) {
    this.node = node;
    this.counters = counters;
    name = spec.name();
    timeout = spec.policy().loadTimeout();
    guard = new SourceGuard(name, spec.policy(), node.threads);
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

  /** Calls the call's loader on the call's threads, with {@code starting} just before it. */
  CompletableFuture<Loaded<K, V>> load(
      List<Flight<K, V>> flights, Call<K, V> call, Runnable starting) {
    Set<K> keys = new LinkedHashSet<>();
    Bulkhead.Ticket ticket = guard.ticket();
    ticket.urge(urgencyOf(call));
    for (Flight<K, V> flight : flights) {
      keys.add(flight.key);
      flight.queueWith(ticket);
    }
    var result = new CompletableFuture<Loaded<K, V>>();
    var unused =
        guard
            .admit(ticket)
            .whenComplete(
                (admitted, refusal) -> {
                  if (refusal == null) {
                    call.loads.execute(() -> run(keys, call, starting, ticket, result));
                  } else {
                    counters.count(Counters.Event.REJECTED_LOAD);
                    result.completeExceptionally(refusal);
                  }
                });
    return result;
  }

  /** Ends loads, and waits for the bulkhead, that are overdue. */
  void tick() {
    long now = System.nanoTime();
    guard.bulkhead.expire(now);
    if (!running.isEmpty()) {
      running.stream()
          .filter(run -> now - run.startedAt >= timeout.toNanos())
          .forEach(Run::timeOut);
    }
  }

  private void run(
      Set<K> keys,
      Call<K, V> call,
      Runnable starting,
      Bulkhead.Ticket ticket,
      CompletableFuture<Loaded<K, V>> result) {
    Loaded<K, V> loaded = null;
    Throwable failure = null;
    try {
      if (call.isOver() || node.isClosed()) {
        failure = new Unwanted();
      } else if (guard.tryStart()) {
        starting.run();
        loaded = new Run(result).call(keys, call);
      } else {
        counters.count(Counters.Event.REJECTED_LOAD);
        failure = guard.rejected(Reason.CIRCUIT_OPEN);
      }
    } catch (RuntimeException | Error e) {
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

  Bulkhead.Urgency urgencyOf(Call<K, V> call) {
    if (call.style == Call.Style.BACKGROUND) {
      return Bulkhead.Urgency.BACKGROUND;
    }
    return call.blockedThread() == Thread.currentThread() && isLoadingOnThisThread()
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
    final long startedAt = System.nanoTime();
    private final Thread thread = Thread.currentThread();
    private final CompletableFuture<Loaded<K, V>> result;
    private boolean ended;
    private @Nullable CacheLoadException timedOut;

    Run(CompletableFuture<Loaded<K, V>> result) {
      this.result = result;
    }

    Loaded<K, V> call(Set<K> keys, Call<K, V> call) {
      Observation observation = node.observeLoad(name, call.parent);
      Frame outer = FRAMES.get();
      FRAMES.set(new Frame(Source.this, keys, outer));
      running.add(this);
      Exception failure = null;
      boolean succeeded = false;
      try (Observation.Scope unused = observation.openScope()) {
        var values = requireNonNull(call.loader).loadAll(Collections.unmodifiableSet(keys));
        requireNonNull(values, "A bulk loader must return a map");
        succeeded = true;
        return new Loaded<>(values, System.nanoTime() - startedAt);
      } catch (Exception e) {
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
        Node.stop(observation, failure);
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
      counters.load(succeeded, System.nanoTime() - startedAt);
    }
  }
}
