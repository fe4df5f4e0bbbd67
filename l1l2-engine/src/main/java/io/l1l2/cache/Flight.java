package io.l1l2.cache;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One attempt to get one key, which other readers on this node may join. It is registered before
 * its first request. A change to the key <i>detaches</i> it: its callers still get their answer,
 * but nothing is installed and nobody else joins.
 */
final class Flight<K, V> {
  final K key;
  final Address address;
  final CompletableFuture<Answer<K, V>> result = new CompletableFuture<>();

  /** The blocked caller whose thread drives this flight, if there is one. */
  final @Nullable Thread driver;

  /**
   * A write's flight expects a change, its own, so it notes changes and is not detached by them.
   */
  final boolean writes;

  /** The latest change that a write's flight has seen. Guarded by the key's lock. */
  long changedAt;

  final boolean loads;
  final boolean background;

  /** Real time, for giving up on a flight whose driver is stuck. */
  final long createdAt = System.nanoTime();

  /** Null until the flight begins. Until then it has read nothing, so no change can outdate it. */
  volatile @Nullable Basis basis;

  volatile @Nullable Lease lease;
  volatile boolean loading;
  volatile boolean detached;

  /** A passive flight only watches for changes, for a put or a lookup. Any reader displaces it. */
  volatile boolean passive;

  private volatile @Nullable CompletableFuture<Void> wakeUp;

  private Bulkhead.Urgency urgency = Bulkhead.Urgency.BACKGROUND;
  private Bulkhead.@Nullable Ticket ticket;

  /** Creates the flight of a read, or with no call that of a write. */
  Flight(K key, Address address, @Nullable Call<K, V> call) {
    this.key = key;
    this.address = address;
    driver = call == null ? null : call.blockedThread();
    writes = call == null;
    loads = call != null && call.onMiss == Call.OnMiss.LOAD;
    background = call != null && call.style == Call.Style.BACKGROUND;
  }

  /** Makes the flight's load, whenever it queues, as urgent as a reader who has joined it. */
  void urge(Bulkhead.Urgency wanted) {
    Bulkhead.Ticket queued;
    synchronized (this) {
      urgency = wanted.compareTo(urgency) > 0 ? wanted : urgency;
      queued = ticket;
    }
    if (queued != null) {
      queued.urge(wanted);
    }
  }

  /** Takes the ticket of the flight's load, before it enters the bulkhead. */
  synchronized void queueWith(Bulkhead.Ticket newTicket) {
    ticket = newTicket;
    newTicket.urge(urgency);
  }

  Basis begunBasis() {
    return requireNonNull(basis);
  }

  /** Sets what to complete when the lease that this flight may have to wait for ends. */
  void wakeThrough(CompletableFuture<Void> signal) {
    wakeUp = signal;
  }

  void wake() {
    CompletableFuture<Void> signal = wakeUp;
    if (signal != null) {
      signal.complete(null);
    }
  }
}
