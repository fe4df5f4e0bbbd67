package io.l1l2.cache.internal.read;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.l1l2.bus.LogThrottle;
import io.l1l2.bus.NodeClock;
import io.l1l2.cache.LoadRejectedException;
import io.l1l2.cache.Read;
import io.l1l2.cache.internal.l1.Flight;
import io.l1l2.cache.internal.l1.LocalTier;
import io.l1l2.cache.internal.l2.Finding;
import io.l1l2.cache.internal.l2.Lease;
import io.l1l2.cache.internal.l2.LeaseEnd;
import io.l1l2.cache.internal.metrics.Counters;
import io.l1l2.cache.internal.model.Basis;
import io.l1l2.cache.internal.model.CacheSpec;
import io.l1l2.cache.internal.model.Doubts;
import io.l1l2.cache.internal.model.Entry;
import io.l1l2.cache.internal.model.Inputs;
import io.l1l2.cache.internal.model.Lifetime;
import io.l1l2.cache.internal.model.Lifetimes;
import io.l1l2.cache.internal.model.OnMiss;
import io.l1l2.cache.internal.model.Snapshot;
import io.l1l2.cache.internal.values.Isolation;
import java.util.OptionalLong;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The ways in which the flight of a read ends. Each frees the lease and tells the callers. */
public final class Landing<K, V> {
  private static final Logger log = LoggerFactory.getLogger(Landing.class);

  private final CacheSpec<K, V> spec;
  private final LocalTier<K, V> local;
  private final Lifetimes<V> lifetimes;
  private final Isolation<V> isolation;
  private final ReloadPacer<K> pacer;
  private final Counters counters;
  private final Doubts doubts;
  private final NodeClock clock;
  private final LogThrottle limitLog;

  public Landing(
      CacheSpec<K, V> spec,
      LocalTier<K, V> local,
      Lifetimes<V> lifetimes,
      Isolation<V> isolation,
      ReloadPacer<K> pacer,
      Counters counters,
      Doubts doubts,
      NodeClock clock) {
    this.clock = clock;
    limitLog = LogThrottle.oncePerMinute(clock);
    this.doubts = doubts;
    this.spec = spec;
    this.local = local;
    this.lifetimes = lifetimes;
    this.isolation = isolation;
    this.pacer = pacer;
    this.counters = counters;
  }

  /** L1 turned out to have the key after all, or has an expired value that will do. */
  void foundLocally(ReadFlight<K, V> flight, Entry<V> entry) {
    local.land(flight, null);
    flight.result.complete(Answer.Found.inL1(entry));
  }

  void foundInRedis(ReadFlight<K, V> flight, Finding.Value<V> value) {
    install(flight, value.entry());
    flight.result.complete(new Answer.Found<>(value.entry(), Read.Level.L2, value.spare()));
  }

  /** Caches what the source returned, as far as the flight may. Callers do not wait for Redis. */
  @CanIgnoreReturnValue
  Entry<V> loaded(ReadFlight<K, V> flight, @Nullable V value, long loadNanos, Recording inputs) {
    Lease lease = flight.lease();
    Derivation derivation = derivationOf(flight, inputs);
    boolean shared = lease != null && (derivation == null || derivation.mayBeStored());
    Isolation.Taken<V> taken = isolation.take(value, shared);
    OptionalLong version = lease == null ? OptionalLong.empty() : spec.versionOf(value);
    boolean outdated = lease != null && !lease.admits(version);
    long ttl = outdated || taken.snapshot().isUncopyable() ? 0 : lifetimes.ttlOf(value);
    Basis basis = flight.basis();
    Lifetime lifetime =
        lease == null
            ? lifetimes.of(basis.knownAt(), ttl, loadNanos, false)
            : lifetimes.ofLoaded(lease.grantedAt(), ttl, loadNanos, lease.nanosSinceInvalidation());
    if (spec.policy().localOnly()) {
      basis = basis.asOf(basis.knownAt(), Basis.Cover.LOG); // It needs no lease to hear of changes.
    }
    if (derivation != null) {
      basis = derivation.applyTo(basis);
      lifetime = derivation.applyTo(lifetime, lifetimes);
    }
    if (outdated) {
      counters.count(Counters.Event.REFUSED_FILL);
    }
    boolean stored = endLease(flight, shared, taken, lifetime, basis, version);
    long token = lease != null && stored ? lease.version() : Entry.NO_VERSION;
    var entry = new Entry<>(taken.snapshot(), token, lifetime, basis);
    boolean altered = !stored && altersAnInput(flight, value, basis.knownAt());
    install(flight, outdated ? null : entry);
    if (altered) {
      doubts.doubtDerived(flight.address().subject());
    }
    flight.result.complete(new Answer.Found<>(entry, Read.Level.SOURCE, value));
    return entry;
  }

  /**
   * Fills the flight's lease with a value that other nodes can use, or else gives it up. Tells
   * which.
   */
  private boolean endLease(
      ReadFlight<K, V> flight,
      boolean shared,
      Isolation.Taken<V> taken,
      Lifetime lifetime,
      Basis basis,
      OptionalLong version) {
    // Nodes that wait for a value which is of no use to them would take the lease in turn.
    boolean useless = clock.now() - lifetime.expiresAt() >= 0;
    if (basis.hasChangedInput()) {
      useless |= pacer.overtaken(flight.key());
    }
    Lease lease = flight.lease();
    if (lease == null) {
      return false;
    }
    boolean stored =
        shared
            && !useless
            && taken.failure() == null
            && (taken.payload() != null || lease.admitsAbsence());
    if (stored) {
      var unused = lease.fill(lifetime, basis.inputs(), taken.payload(), version);
    } else {
      lease.release(LeaseEnd.NOT_STORED);
    }
    flight.hold(null);
    return stored;
  }

  private @Nullable Derivation derivationOf(ReadFlight<K, V> flight, Recording inputs) {
    Derivation derivation =
        spec.policy().ignoreInputs() ? null : inputs.derivationOf(flight.address(), doubts);
    if (derivation != null && derivation.isFull() && limitLog.allows()) {
      log.warn(
          "A load of cache '{}' read more than {} cached values, so its result stays out of Redis and lives only for localTtl (logged once a minute)",
          spec.name(),
          Inputs.LIMIT);
    }
    return derivation;
  }

  /**
   * Redis announces a refresh that alters a value. For a value that it does not get, the node has
   * to notice.
   */
  private boolean altersAnInput(ReadFlight<K, V> flight, @Nullable V value, long now) {
    Entry<V> older =
        doubts.inputs.find(flight.address().subject()) != null
            ? local.usable(flight.key(), now)
            : null;
    return older != null && !spec.isSame(older.read(), value);
  }

  /** Ends a flight that nobody could join and that caches nothing, so it needs no snapshot. */
  void loadedForCallerAlone(ReadFlight<K, V> flight, @Nullable V value, long loadNanos) {
    Basis basis = flight.basis();
    Lifetime lifetime = lifetimes.of(basis.knownAt(), 0, loadNanos, false);
    Snapshot<V> snapshot = value == null ? Snapshot.absent() : Snapshot.uncopyable();
    var entry = new Entry<>(snapshot, Entry.NO_VERSION, lifetime, basis);
    flight.result.complete(new Answer.Found<>(entry, Read.Level.SOURCE, value));
  }

  /** Neither level has the key, and the caller does not load. */
  void missed(LookupFlight<K, V> flight, OnMiss onMiss) {
    if (onMiss == OnMiss.FENCE && local.flights().size() <= LookupFlight.MAX_UNFILLED) {
      flight.awaitFill();
    } else {
      local.land(flight, null);
    }
    flight.result.complete(new Answer.Missed<>(flight));
  }

  void skipped(ReadFlight<K, V> flight) {
    withdraw(flight);
    flight.result.complete(new Answer.Skipped<>());
  }

  /** Gives up a flight of any kind. Those who wait for it must start again. */
  public void abandoned(Flight<K, V> flight) {
    if (flight instanceof ReadFlight<K, V> read) {
      withdraw(read);
      read.result.complete(new Answer.Retry<>());
    } else {
      local.land(flight, null);
    }
  }

  void failed(ReadFlight<K, V> flight, Throwable failure) {
    Lease lease = flight.lease();
    boolean ofTheSource =
        !(failure instanceof LoadRejectedException || Source.isOfTheThread(failure));
    try {
      if (ofTheSource && flight.origin() == Flight.Origin.LOADER) {
        local.failed(flight, failure);
      }
      if (lease != null && ofTheSource) {
        flight.hold(null);
        lease.release(LeaseEnd.FAILED);
      }
      withdraw(flight);
    } finally {

      flight.result.completeExceptionally(wrapped(failure));
    }
  }

  private void install(ReadFlight<K, V> flight, @Nullable Entry<V> entry) {
    if (local.land(flight, entry)) {
      pacer.caughtUp(flight.key());
    }
  }

  private void withdraw(ReadFlight<K, V> flight) {
    Lease lease = flight.lease();
    flight.hold(null);
    if (lease != null) {
      lease.release();
    }
    local.land(flight, null);
  }

  /** Wrapping asks the failure for its text, and that may throw too. */
  private static CompletionException wrapped(Throwable failure) {
    try {
      return new CompletionException(failure);
    } catch (Throwable e) {
      return new CompletionException("The read failed", failure);
    }
  }
}
