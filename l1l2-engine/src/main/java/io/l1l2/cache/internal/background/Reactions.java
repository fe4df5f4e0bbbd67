package io.l1l2.cache.internal.background;

import io.l1l2.bus.BusListener;
import io.l1l2.bus.NodeClock;
import io.l1l2.cache.internal.concurrent.Ticks;
import io.l1l2.cache.internal.l1.Flight;
import io.l1l2.cache.internal.l1.LocalTier;
import io.l1l2.cache.internal.lastgood.LastKnownGood;
import io.l1l2.cache.internal.metrics.HotKeys;
import io.l1l2.cache.internal.model.Addresses;
import io.l1l2.cache.internal.model.Entry;
import io.l1l2.cache.internal.model.Freshness;
import io.l1l2.cache.internal.model.Inputs;
import io.l1l2.cache.internal.model.Lifetimes;
import io.l1l2.cache.internal.names.Subjects;
import io.l1l2.cache.internal.write.Forgetter;
import org.jspecify.annotations.Nullable;

/** What one cache does about changes, about hits that need attention, and at each tick. */
public final class Reactions<K, V> implements LocalTier.Observer<K, V>, Forgetter<K> {
  private static final int TICKS_PER_HARVEST = 10;

  private final Addresses<K> addresses;
  private final LocalTier<K, V> local;
  private final Freshness freshness;
  private final HotKeys<K> hotKeys;
  private final Renewals<K, V> renewals;
  private final OpenHandles<K, V> handles;
  private final Auditor<K, V> auditor;
  private final Sweeper<K, V> sweeper;
  private final LastKnownGood<K, V> lastKnown;
  private final InvalidationListeners<K> listeners;
  private final Ticks.Sleeper upkeep;
  private final NodeClock clock;
  private final Runnable onChangedInput;
  private long ticks;
  private long lastStamp;

  public Reactions(
      Addresses<K> addresses,
      LocalTier<K, V> local,
      Freshness freshness,
      HotKeys<K> hotKeys,
      Renewals<K, V> renewals,
      OpenHandles<K, V> handles,
      Auditor<K, V> auditor,
      Sweeper<K, V> sweeper,
      LastKnownGood<K, V> lastKnown,
      InvalidationListeners<K> listeners,
      Ticks.Sleeper upkeep,
      NodeClock clock) {
    this.upkeep = upkeep;
    this.addresses = addresses;
    this.local = local;
    this.freshness = freshness;
    this.hotKeys = hotKeys;
    this.renewals = renewals;
    this.handles = handles;
    this.auditor = auditor;
    this.sweeper = sweeper;
    this.lastKnown = lastKnown;
    this.listeners = listeners;
    onChangedInput = listeners::everythingChanged;
    this.clock = clock;
  }

  /** Applies a change from the log to the key that the subject names. */
  public void entryChanged(String subject, long seq) {
    K key = addresses.keyOf(subject);
    if (key != null && Subjects.kind(subject) == Subjects.REFRESHED) {
      local.refreshed(key, seq);
      lastKnown.retryAtOnce(key);
      listeners.keyChanged(key);
    } else if (key != null) {
      changed(key, seq);
    }
  }

  @Override
  public void forget(K key) {
    changed(key, BusListener.UNORDERED);
  }

  private void changed(K key, long seq) {
    local.changed(key, seq);
    lastKnown.retryAtOnce(key);
    handles.changed(key);
    listeners.keyChanged(key);
    if (hotKeys.isHot(key)) {
      renewals.refetch(key);
    }
  }

  @Override
  public void forgetAll() {
    freshness.doubtCache();
    sweep();
    listeners.everythingChanged();
  }

  /** Has the dead entries freed soon. */
  public void sweep() {
    sweeper.hurry();
    upkeep.wake();
  }

  /** Another node's lease on the subject has ended. */
  public void leaseEnded(String subject) {
    Flight<K, V> flight = flightOf(subject);
    if (flight != null) {
      flight.wake();
    }
  }

  /** Another node has stored this value under its lease, which is about to end. */
  public void offered(String subject, byte[] value) {
    Flight<K, V> flight = flightOf(subject);
    if (flight != null) {
      flight.keepOffer(value);
    }
  }

  private @Nullable Flight<K, V> flightOf(String subject) {
    K key = local.flights().isEmpty() ? null : addresses.keyOf(subject);
    return key == null ? null : local.flight(key);
  }

  @Override
  public boolean sampled(K key, Entry<V> entry) {
    hotKeys.sample(key);
    auditor.sampled(key, entry);
    return clock.now() - Lifetimes.hotRefreshAt(entry) >= 0 && hotKeys.isHot(key);
  }

  @Override
  public void landed(Flight<K, V> flight, Entry<V> entry) {
    lastKnown.landed(flight, entry);
    handles.landed(flight.key(), entry, flight.origin() == Flight.Origin.WRITER);
    Inputs inputs = entry.inputs();
    if (inputs != null) {
      inputs.tellOfChanges(onChangedInput);
      if (entry.basis().hasChangedInput()) {
        onChangedInput.run(); // It changed just before anybody listened.
      }
    }
    if (flight.origin() == Flight.Origin.WRITER) {
      listeners.keyChanged(flight.key());
    }
  }

  @Override
  public void failed(Flight<K, V> flight, Throwable failure) {
    lastKnown.failed(flight.key(), flight.basis(), failure);
  }

  /** Runs on the node's maintenance thread, and tells whether it needs the next tick too. */
  public boolean tick() {
    handles.tick();
    boolean sweeping = sweeper.tick();
    boolean saving = lastKnown.tick();
    if (++ticks % TICKS_PER_HARVEST == 0 && hotKeys.isTracking()) {
      hotKeys.harvest();
    }
    // A clear or a tag names no keys, so after one the hot keys are looked at.
    long stamp = freshness.stamp();
    if (stamp != lastStamp) {
      lastStamp = stamp;
      long now = clock.now();
      hotKeys.hot().stream()
          .filter(key -> local.usable(key, now) == null)
          .forEach(renewals::refetch);
    }
    return sweeping || saving || handles.size() > 0 || hotKeys.isTracking();
  }
}
