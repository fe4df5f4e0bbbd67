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

  Flight(K key, Address address, @Nullable Thread driver) {
    this.key = key;
    this.address = address;
    this.driver = driver;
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
