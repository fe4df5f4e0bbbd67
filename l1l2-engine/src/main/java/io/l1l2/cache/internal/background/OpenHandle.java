package io.l1l2.cache.internal.background;

import static java.util.Objects.requireNonNull;

import io.l1l2.bus.NodeClock;
import io.l1l2.cache.Watch;
import io.l1l2.cache.internal.concurrent.NodeThreads;
import io.l1l2.cache.internal.l1.LocalTier;
import io.l1l2.cache.internal.model.Doubts;
import io.l1l2.cache.internal.model.Entry;
import io.l1l2.cache.internal.model.Snapshot;
import io.l1l2.cache.internal.read.Answer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What both kinds of handle do: hold the key's L1 entry itself, replace it when that stops being
 * current, and feed the listeners. They differ in what a read does meanwhile.
 */
abstract class OpenHandle<K, V> implements Watch<V> {
  private static final long LONGEST_BACKOFF = TimeUnit.SECONDS.toNanos(5);
  private static final int MAX_FETCHES = 4;

  final LongSupplier entryClock;
  final Doubts doubts;
  volatile Entry<V> entry;

  final HandleReads<K, V> reads;
  final K key;
  volatile boolean closed;

  private final LocalTier<K, V> local;
  private final NodeClock clock;
  private final Consumer<OpenHandle<K, V>> onClose;
  private final List<ChangeListener<V>> listeners = new ArrayList<>();
  private final List<Fetch> fetches = new ArrayList<>(1);
  private boolean changedSinceFetch;
  private long backoff;
  private long retryAt;

  /** A read that this handle has under way. */
  private static final class Fetch {
    /** Whether L1 has had an entry since it began. Its own answer may then be the older one. */
    boolean overtaken;
  }

  /** What a cache's handles share. */
  record Parts<K, V>(
      LocalTier<K, V> local,
      HandleReads<K, V> reads,
      Doubts doubts,
      NodeClock clock,
      Consumer<OpenHandle<K, V>> onClose) {}

  OpenHandle(K key, Entry<V> first, Parts<K, V> parts) {
    this.key = key;
    entry = first;
    local = parts.local();
    reads = parts.reads();
    doubts = parts.doubts();
    clock = parts.clock();
    onClose = parts.onClose();
    entryClock = clock.entries();
    retryAt = clock.real();
  }

  /** What listeners get for an entry. */
  Snapshot<V> forListeners(Entry<V> held) {
    return held.snapshot();
  }

  /** Is told of the end of each fetch, which has no answer if it failed or was not begun. */
  void fetched(@Nullable Answer<K, V> answer, @Nullable Throwable failure) {}

  /** Is told whenever upkeep finds the entry current. */
  void foundCurrent() {}

  /** With {@code fromNow}, the listener is first called with the value that is held. */
  final synchronized void listen(Consumer<? super @Nullable V> consumer, boolean fromNow) {
    ensureOpen();
    Snapshot<V> held = forListeners(entry);
    ChangeListener<V> listener =
        reads.listener(key, requireNonNull(consumer, "listener"), fromNow ? null : held);
    listeners.add(listener);
    if (fromNow) {
      listener.offer(held);
    }
  }

  @Override
  public void close() {
    synchronized (this) {
      if (closed) {
        return;
      }
      closed = true;
      listeners.forEach(ChangeListener::stop);
      entry = Entry.unconfirmed(entry.snapshot(), entry.lifetime.bornAt());
    }
    onClose.accept(this);
  }

  /** Renews the entry, which also has it refreshed when due, or fetches a new one. */
  final void keepCurrent() {
    if (isCurrent()) {
      foundCurrent();
      return;
    }
    Fetch fetch = beginFetch();
    if (fetch != null) {
      var unused =
          reads
              .inBackground(key)
              .whenComplete((answer, failure) -> endFetch(fetch, answer, failure));
    }
  }

  /** Whether the entry is current, after renewing it or taking the one in L1. It does no I/O. */
  final boolean isCurrent() {
    if (entry.isCurrent(clock.now(), doubts.stamp())) {
      return true;
    }
    Entry<V> usable = closed ? null : reads.inL1(key);
    if (usable != null && usable != entry) {
      adopt(usable);
    }
    return usable != null;
  }

  /**
   * Answers can arrive out of order. The entry that L1 holds is always the newest. Between two that
   * it does not hold, the one that was known to be current later wins.
   */
  final synchronized void adopt(Entry<V> found) {
    Entry<V> resident = local.peek(key);
    boolean holdsNewest = entry == resident && !reads.isBypassed();
    boolean newer = !holdsNewest && found.basis().knownAt() - entry.basis().knownAt() > 0;
    if (found == resident) {
      holdResident(found);
    } else if (newer) {
      hold(found);
    }
  }

  /**
   * Takes an entry as it lands. A written one lands even if it was overtaken, so it may be older:
   *
   * <ol>
   *   <li>Redis stores a put, whose reply is slow.
   *   <li>Another node changes the key, and this handle loads the new value.
   *   <li>That value leaves L1, and then the put's reply comes.
   * </ol>
   */
  final synchronized void landed(Entry<V> landed, boolean written) {
    if (!written || landed == local.peek(key) || landed.basis().seq() >= entry.basis().seq()) {
      holdResident(landed);
    }
  }

  /** Takes the entry that L1 has, or has just had. */
  private void holdResident(Entry<V> resident) {
    if (resident != entry) {
      fetches.forEach(fetch -> fetch.overtaken = true);
    }
    hold(resident);
  }

  /** Tells, from now on, whether any of the fetches that are under way now still is. */
  final synchronized BooleanSupplier fetchesUnderWay() {
    List<Fetch> now = List.copyOf(fetches);
    return () -> hasAny(now);
  }

  private synchronized boolean hasAny(List<Fetch> some) {
    return !Collections.disjoint(fetches, some);
  }

  /** Takes an entry that is known to be the newest. */
  synchronized void hold(Entry<V> newest) {
    if (!closed && newest != entry) {
      entry = newest;
      listeners.forEach(listener -> listener.offer(forListeners(newest)));
    }
  }

  /** A load that a change has voided may hang for long, so the next one does not wait for it. */
  private synchronized @Nullable Fetch beginFetch() {
    boolean overtakes =
        changedSinceFetch && fetches.size() < MAX_FETCHES && local.flight(key) == null;
    if (closed || (!fetches.isEmpty() && !overtakes) || clock.real() - retryAt < 0) {
      return null;
    }
    var fetch = new Fetch();
    fetches.add(fetch);
    changedSinceFetch = false;
    return fetch;
  }

  private void endFetch(Fetch fetch, @Nullable Answer<K, V> answer, @Nullable Throwable failure) {
    Entry<V> found = answer == null ? null : answer.entry();
    synchronized (this) {
      if (found != null && !fetch.overtaken) {
        adopt(found);
      }
    }
    fetched(answer, failure);
    // A value that may not be cached counts as a failure, or it would be loaded without a pause.
    boolean cacheable = found != null && found.lifetime.nanos() > 0 && !reads.isBypassed();
    synchronized (this) {
      backoff = cacheable ? 0 : Math.min(Math.max(2 * backoff, NodeThreads.TICK), LONGEST_BACKOFF);
      retryAt = clock.real() + backoff;
      fetches.remove(fetch);
    }
  }

  /** A change shows that the source was written to, so it is worth trying at once. */
  final synchronized void changed() {
    changedSinceFetch = true;
    retryAtOnce();
  }

  final synchronized void retryAtOnce() {
    retryAt = clock.real();
  }

  final void ensureOpen() {
    if (closed) {
      throw new IllegalStateException("The watch is closed");
    }
  }
}
