package io.l1l2.cache.internal.read;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.l1l2.bus.NodeClock;
import io.l1l2.cache.LoadRejectedException;
import io.l1l2.cache.Read;
import io.l1l2.cache.internal.concurrent.Failures;
import io.l1l2.cache.internal.concurrent.Lifecycle;
import io.l1l2.cache.internal.l1.Flight;
import io.l1l2.cache.internal.l1.LocalTier;
import io.l1l2.cache.internal.l2.RemoteReads;
import io.l1l2.cache.internal.model.Address;
import io.l1l2.cache.internal.model.Addresses;
import io.l1l2.cache.internal.model.Basis;
import io.l1l2.cache.internal.model.CacheSpec;
import io.l1l2.cache.internal.model.Entry;
import io.l1l2.cache.internal.model.Freshness;
import io.l1l2.cache.internal.model.OnMiss;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The reads that L1 could not answer: blocking, asynchronous, bulk and background alike. For each
 * key it joins the flight that is under way, or registers one for a {@link FlightDriver} to drive.
 */
public final class Misses<K, V> {
  private final Predicate<? super K> keyFilter;
  private final Addresses<K> addresses;
  private final LocalTier<K, V> local;
  private final RemoteReads<V> remote;
  private final Freshness freshness;
  private final FlightDriver<K, V> driver;
  private final Source<K, V> source;
  private final ReloadPacer<K> pacer;
  private final NodeClock clock;
  private final Lifecycle lifecycle;

  public Misses(
      CacheSpec<K, V> spec,
      Addresses<K> addresses,
      LocalTier<K, V> local,
      RemoteReads<V> remote,
      Freshness freshness,
      FlightDriver<K, V> driver,
      Source<K, V> source,
      ReloadPacer<K> pacer,
      NodeClock clock,
      Lifecycle lifecycle) {
    keyFilter = spec.keyFilter();
    this.addresses = addresses;
    this.local = local;
    this.remote = remote;
    this.freshness = freshness;
    this.driver = driver;
    this.source = source;
    this.pacer = pacer;
    this.clock = clock;
    this.lifecycle = lifecycle;
  }

  public CompletableFuture<Answer<K, V>> read(K key, Caller<K, V> caller) {
    return read(List.of(key), caller).get(0);
  }

  /** Reads distinct keys, with an answer for each. */
  public List<CompletableFuture<Answer<K, V>>> read(List<K> keys, Caller<K, V> caller) {
    lifecycle.ensureOpen();
    if (caller.isOver()) {
      throw new Source.Unwanted();
    }
    // All keys are checked before any flight is registered. If a later key threw, the earlier
    // flights would have nobody to drive them, and their joiners would hang.
    List<@Nullable Address> found = new ArrayList<>(keys.size());
    caller.context.run(() -> keys.forEach(key -> found.add(addressOf(key, caller))));
    List<CompletableFuture<Answer<K, V>>> answers = new ArrayList<>(keys.size());
    List<ReadFlight<K, V>> owned = new ArrayList<>(keys.size());
    long realTime = clock.real();
    for (int i = 0; i < keys.size(); i++) {
      K key = keys.get(i);
      Address address = found.get(i);
      if (address == null) {
        answers.add(completedFuture(Answer.Filtered.at(caller.startedAt)));
      } else if (caller.onMiss == OnMiss.LOAD) {
        answers.add(load(new LoadFlight<>(key, address, caller, realTime, pacer), caller, owned));
      } else {
        answers.add(lookUp(new LookupFlight<>(key, address, caller, realTime), caller, owned));
      }
    }
    if (!owned.isEmpty()) {
      driver.start(owned, caller);
    }
    return answers;
  }

  /** The key's address, or null if the key filter answers for it. Throws if it cannot be read. */
  @Nullable Address addressOf(K key, Caller<K, V> caller) {
    if (caller.demand.usesCache() && !keyFilter.test(key)) {
      return null;
    }
    if (caller.style.isOnCallersThread() && caller.onMiss == OnMiss.LOAD) {
      source.refuseCycle(key);
    }
    return addresses.of(key);
  }

  /** Joins the key's load, unless this thread is driving that and would wait for itself. */
  private CompletableFuture<Answer<K, V>> load(
      LoadFlight<K, V> flight, Caller<K, V> caller, List<ReadFlight<K, V>> owned) {
    return register(flight, caller) instanceof LoadFlight<K, V> other
            && other != flight
            && other.driver != Thread.currentThread()
        ? join(other, caller)
        : own(flight, caller, owned);
  }

  /** A read that does not load never waits for a flight. */
  private CompletableFuture<Answer<K, V>> lookUp(
      LookupFlight<K, V> flight, Caller<K, V> caller, List<ReadFlight<K, V>> owned) {
    // Without Redis, a lookup's only fence is its registered flight. If each lookup took the key
    // from the one before, a busy key would never be filled. So they share the first one's.
    if (caller.onMiss == OnMiss.FENCE
        && local.flight(flight.key()) instanceof LookupFlight<K, V> earlier
        && earlier.awaitsFill()
        && earlier.lease() == null
        && !remote.canRead(flight.address())
        && isTrusted(earlier, clock.now())) {
      return completedFuture(new Answer.Missed<>(earlier));
    }
    var unused = register(flight, caller);
    return own(flight, caller, owned);
  }

  /** Returns the flight that has the key. One that did not get it can run, but installs nothing. */
  private Flight<K, V> register(ReadFlight<K, V> flight, Caller<K, V> caller) {
    return caller.demand.usesCache() ? local.claim(flight) : flight;
  }

  private CompletableFuture<Answer<K, V>> own(
      ReadFlight<K, V> flight, Caller<K, V> caller, List<ReadFlight<K, V>> owned) {
    owned.add(flight);
    return flight.result.thenCompose(
        answer ->
            answer instanceof Answer.Retry ? again(flight.key(), caller) : completedFuture(answer));
  }

  /**
   * A flight that has gone unconfirmed for too long may have missed a change, so its answer is of
   * no use. The caller still waits for it, which keeps this node to one load of the key at a time.
   */
  private CompletableFuture<Answer<K, V>> join(LoadFlight<K, V> flight, Caller<K, V> caller) {
    if (caller.style == Caller.Style.REFRESH) {
      return completedFuture(new Answer.Skipped<>());
    }
    boolean trusted = isTrusted(flight, caller.startedAt);
    flight.urge(source.urgencyOf(caller));
    return flight
        .result
        .exceptionallyCompose(
            failure ->
                concernsJoiners(failure, flight)
                    ? flight.result
                    : completedFuture(new Answer.Retry<>()))
        .thenCompose(
            answer ->
                trusted && inputsHold(answer, flight, caller)
                    ? share(answer, flight.key(), caller)
                    : again(flight.key(), caller));
  }

  /**
   * A flight's inputs are known only at its end, so a change to one does not detach it. A caller
   * who came later than the flight may have come after that change.
   */
  private boolean inputsHold(Answer<K, V> answer, LoadFlight<K, V> flight, Caller<K, V> caller) {
    Entry<V> entry = answer.entry();
    if (entry == null
        || entry.inputs() == null
        || flight.createdAt() - caller.startedAtRealTime > 0) {
      return true;
    }
    Basis basis = entry.basis();
    return caller.startedAt - freshness.trustedUntil(basis) < 0 && !freshness.isSuspect(basis);
  }

  private CompletableFuture<Answer<K, V>> share(Answer<K, V> answer, K key, Caller<K, V> caller) {
    // An entry that the flight found in L1 was current when the flight looked, perhaps not since.
    if (!(answer instanceof Answer.Found<K, V> found)
        || found.level() == Read.Level.L1
        || !caller.accepts(found.entry())) {
      return again(key, caller);
    }
    // Joiners of a value that cannot be copied each load their own, all at once.
    return found.entry().snapshot().isUncopyable()
        ? completedFuture(key)
            .thenComposeAsync(same -> read(same, caller.fromSource()), caller.steps)
        : completedFuture(found.forJoiner());
  }

  /**
   * An interrupt or a key mismatch concerns only the loading thread. And background work is turned
   * away sooner than a caller would be.
   */
  private static boolean concernsJoiners(Throwable failure, LoadFlight<?, ?> flight) {
    Throwable cause = Failures.unwrap(failure);
    return !(Source.isOfTheThread(cause)
        || (!flight.style.isUrgent() && cause instanceof LoadRejectedException));
  }

  private CompletableFuture<Answer<K, V>> again(K key, Caller<K, V> caller) {
    return completedFuture(key)
        .thenComposeAsync(
            same -> {
              Entry<V> entry = local.usable(key, clock.now());
              return entry != null && caller.accepts(entry)
                  ? completedFuture(Answer.Found.inL1(entry))
                  : read(key, caller);
            },
            caller.steps);
  }

  /** The test of an entry, applied to a flight. {@link Freshness#currentAt} explains the order. */
  private boolean isTrusted(Flight<K, V> flight, long now) {
    if (!flight.hasBegun()) {
      return true;
    }
    Basis basis = flight.basis();
    return now - freshness.trustedUntil(basis) < 0
        && local.flight(flight.key()) == flight
        && !freshness.isSuspect(basis);
  }
}
