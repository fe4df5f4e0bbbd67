package io.l1l2.cache.internal.read;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.l1l2.bus.NodeClock;
import io.l1l2.cache.CachePolicy;
import io.l1l2.cache.internal.concurrent.Lifecycle;
import io.l1l2.cache.internal.concurrent.NodeThreads;
import io.l1l2.cache.internal.l1.LocalTier;
import io.l1l2.cache.internal.l2.Finding;
import io.l1l2.cache.internal.l2.Question;
import io.l1l2.cache.internal.l2.RemoteReads;
import io.l1l2.cache.internal.metrics.Counters;
import io.l1l2.cache.internal.model.Entry;
import io.l1l2.cache.internal.model.Freshness;
import io.l1l2.cache.internal.model.OnMiss;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Drives the flights that a caller owns: asks Redis, waits for other nodes' leases, and loads what
 * is still missing. Each step runs on the caller's executor, never on Redisson's threads.
 */
public final class FlightDriver<K, V> {
  private static final long FIRST_POLL = MILLISECONDS.toNanos(25);
  private static final long LONGEST_POLL = MILLISECONDS.toNanos(200);

  private final long waitLimit;
  private final LocalTier<K, V> local;
  private final RemoteReads<V> remote;
  private final Freshness freshness;
  private final Source<K, V> source;
  private final Landing<K, V> landing;
  private final ReloadPacer<K> pacer;
  private final Counters counters;
  private final NodeThreads threads;
  private final NodeClock clock;
  private final Lifecycle lifecycle;
  private final StaleFallback<K, V> stale;

  public FlightDriver(
      CachePolicy policy,
      LocalTier<K, V> local,
      RemoteReads<V> remote,
      Freshness freshness,
      Source<K, V> source,
      Landing<K, V> landing,
      ReloadPacer<K> pacer,
      Counters counters,
      NodeThreads threads,
      NodeClock clock,
      Lifecycle lifecycle,
      StaleFallback<K, V> stale) {
    this.stale = stale;
    waitLimit = policy.waitLimit().toNanos();
    this.local = local;
    this.remote = remote;
    this.freshness = freshness;
    this.source = source;
    this.landing = landing;
    this.pacer = pacer;
    this.counters = counters;
    this.threads = threads;
    this.clock = clock;
    this.lifecycle = lifecycle;
  }

  void start(List<ReadFlight<K, V>> flights, Caller<K, V> caller) {
    long delay = 0;
    if (caller.onMiss == OnMiss.LOAD && caller.demand.usesCache()) {
      for (ReadFlight<K, V> flight : flights) {
        delay = Math.max(delay, pacer.reserve(flight.key()));
      }
    }
    Runnable begin = guarded(flights, () -> new Journey(caller).begin(flights));
    if (delay > 0) {
      threads.after(delay, () -> caller.steps.execute(begin));
    } else {
      begin.run();
    }
  }

  /**
   * A step that fails its flights if it throws, as users' functions may, or the node has closed.
   */
  private Runnable guarded(List<ReadFlight<K, V>> flights, Runnable step) {
    return () -> {
      try {
        lifecycle.ensureOpen();
        step.run();
      } catch (Throwable failure) {
        flights.forEach(flight -> landing.failed(flight, failure));
      }
    };
  }

  /** A flight with its question to Redis. */
  private final class Asking {
    final ReadFlight<K, V> flight;
    final Question<V> question;
    boolean hasWaited;

    Asking(ReadFlight<K, V> flight, Question<V> question) {
      this.flight = flight;
      this.question = question;
    }
  }

  /** What a flight does after a reply. */
  private enum Next {
    NOTHING,
    ASK_AGAIN,
    WAIT,
    LOAD
  }

  /** The steps of one caller's flights, in the order in which they happen. */
  private final class Journey {
    private final Caller<K, V> caller;

    private long poll = FIRST_POLL;

    Journey(Caller<K, V> caller) {
      this.caller = caller;
    }

    /**
     * A flight takes its basis before it checks whether Redis may be asked. In the other order,
     * this node could miss its own write:
     *
     * <ol>
     *   <li>The flight finds no invalidation of its key in the replay queue.
     *   <li>A writer times out, queues one, and applies it to L1. A flight with no basis survives
     *       that.
     *   <li>The flight reads the old value from Redis, and installs it.
     * </ol>
     */
    void begin(List<ReadFlight<K, V>> flights) {
      long now = clock.now();
      List<Asking> asking = new ArrayList<>(flights.size());
      List<ReadFlight<K, V>> missing = new ArrayList<>();
      for (ReadFlight<K, V> flight : flights) {
        flight.rebase(freshness.begin(flight.address(), now));
        Entry<V> entry = local.usable(flight.key(), now);
        if (entry != null && caller.accepts(entry)) {
          landing.foundLocally(flight, entry); // Another flight landed since the caller looked.
          continue;
        }
        Question<V> question =
            caller.demand.usesCache()
                ? remote.question(
                    flight, local.peek(flight.key()), caller.onMiss, flights.size(), caller.route)
                : null;
        if (question != null) {
          asking.add(new Asking(flight, question));
        } else {
          missing.add(flight);
        }
      }
      if (asking.isEmpty()) {
        load(missing);
      } else {
        ask(asking, missing);
      }
    }

    /** The flights that are already known to be missing wait, so that all go in one bulk load. */
    private void ask(List<Asking> asking, List<ReadFlight<K, V>> missing) {
      var wakeUp = new CompletableFuture<Void>();
      List<ReadFlight<K, V>> flights = new ArrayList<>(missing);
      List<Question<V>> questions = new ArrayList<>(asking.size());
      for (Asking each : asking) {
        flights.add(each.flight);
        questions.add(each.question);
        each.flight.wakeThrough(wakeUp);
      }
      Runnable sort = guarded(flights, () -> sortReplies(asking, missing, wakeUp));
      remote.ask(questions, caller.onMiss, caller.parent, () -> caller.steps.execute(sort));
    }

    private void sortReplies(
        List<Asking> asked, List<ReadFlight<K, V>> missing, CompletableFuture<Void> wakeUp) {
      List<Asking> again = new ArrayList<>();
      List<Asking> busy = new ArrayList<>();
      boolean mayWait = waitLeft() > 0;
      for (Asking each : asked) {
        switch (next(each.flight, each.question, mayWait)) {
          case NOTHING -> {}
          case ASK_AGAIN -> again.add(each);
          case WAIT -> busy.add(each);
          case LOAD -> missing.add(each.flight);
        }
      }
      if (!again.isEmpty()) {
        again.addAll(busy);
        ask(again, missing);
        return;
      }
      if (!busy.isEmpty()) {
        waitForLeases(busy, wakeUp);
      }
      load(missing);
    }

    private Next next(ReadFlight<K, V> flight, Question<V> question, boolean mayWait) {
      Finding<V> finding = question.finding();
      if (finding instanceof Finding.Value<V> value && isYoungEnough(value.entry())) {
        landing.foundInRedis(flight, value);
        return Next.NOTHING;
      } else if (finding instanceof Finding.Missing) {
        return Next.LOAD;
      } else if (finding instanceof Finding.Undecided) {
        return Next.ASK_AGAIN;
      } else if (finding instanceof Finding.Busy<V> busy) {
        return whileBusy(flight, busy, mayWait);
      } else if (finding instanceof Finding.Unusable && question.wasSuperseded()) {
        // A node with other classes, or inputs that Redis lacks, has replaced our value. If we
        // replaced its value in turn, it
        // would hear of that, and the two would reload the key as fast as it is read.
        return Next.LOAD;
      }
      // The value is unusable or too old. Past the wait limit, replacing it is tried only once.
      return question.replaceFound() || mayWait ? Next.ASK_AGAIN : Next.LOAD;
    }

    /**
     * If waiters took the lease in turn after each failure, the last would wait for all of them.
     */
    private Next whileBusy(ReadFlight<K, V> flight, Finding.Busy<V> busy, boolean mayWait) {
      if (caller.style == Caller.Style.REFRESH) {
        landing.skipped(flight);
        return Next.NOTHING;
      }
      Entry<V> expired =
          busy.sourceIsFailing() && caller.style.isUrgent()
              ? stale.afterError(flight.key(), caller)
              : null;
      if (expired != null) {
        landing.foundLocally(flight, expired);
        return Next.NOTHING;
      }
      return mayWait && !busy.waitedInVain() ? Next.WAIT : Next.LOAD;
    }

    private boolean isYoungEnough(Entry<V> entry) {
      return caller.accepts(entry) && entry.expiresAt() - caller.startedAt > 0;
    }

    /** Asks again when a lease ends, or after a while, in case the message about that is lost. */
    private void waitForLeases(List<Asking> busy, CompletableFuture<Void> wakeUp) {
      for (Asking each : busy) {
        if (!each.hasWaited) {
          each.hasWaited = true;
          counters.count(Counters.Event.LEASE_WAIT);
        }
      }
      threads.after(Math.min(poll, waitLeft()), () -> wakeUp.complete(null));
      poll = Math.min(poll * 2, LONGEST_POLL);
      List<ReadFlight<K, V>> flights = busy.stream().map(each -> each.flight).toList();
      var unused = wakeUp.thenRunAsync(guarded(flights, () -> resume(busy)), caller.steps);
    }

    private void resume(List<Asking> busy) {
      List<Asking> waiting = new ArrayList<>();
      for (Asking each : busy) {
        // The callers of a detached flight start again, and so join the key's newest one.
        if (each.flight.isDetached() || caller.isOver()) {
          landing.abandoned(each.flight);
          continue;
        }
        Finding.Value<V> offered = each.question.findingIn(each.flight.offer());
        // The offer may have waited long for this thread, and others may have joined meanwhile.
        if (offered != null
            && caller.accepts(offered.entry())
            && offered.entry().expiresAt() - clock.now() > 0) {
          landing.foundInRedis(each.flight, offered);
        } else {
          waiting.add(each);
        }
      }
      if (!waiting.isEmpty()) {
        ask(waiting, new ArrayList<>());
      }
    }

    private void load(List<ReadFlight<K, V>> flights) {
      List<LoadFlight<K, V>> loading = new ArrayList<>(flights.size());
      for (ReadFlight<K, V> flight : flights) {
        if (flight instanceof LookupFlight<K, V> lookup) {
          lookup.aboutToLoad(clock.now());
          landing.missed(lookup, caller.onMiss);
        } else {
          loading.add((LoadFlight<K, V>) flight);
        }
      }
      if (!loading.isEmpty()) {
        var unused =
            source
                .load(loading, caller)
                .whenComplete(
                    (loaded, failure) -> {
                      for (int i = 0; i < loading.size(); i++) {
                        land(loading.get(i), i, loaded, failure);
                      }
                    });
      }
    }

    private void land(
        LoadFlight<K, V> flight, int index, Source.@Nullable Loaded<V> loaded, Throwable failure) {
      if (loaded == null && failure instanceof Source.Unwanted) {
        landing.abandoned(flight);
      } else if (loaded == null) {
        landing.failed(flight, failure);
      } else {
        V value = loaded.values().get(index);
        Runnable land =
            caller.demand.usesCache() || caller.demand instanceof Demand.Bypassing
                ? () -> landing.loaded(flight, value, loaded.nanos(), loaded.inputs())
                : () -> landing.loadedForCallerAlone(flight, value, loaded.nanos());
        guarded(List.of(flight), () -> caller.context.run(land)).run();
      }
    }

    private long waitLeft() {
      return waitLimit - (clock.real() - caller.startedAtRealTime);
    }
  }
}
