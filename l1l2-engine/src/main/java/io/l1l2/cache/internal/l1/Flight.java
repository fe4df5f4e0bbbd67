package io.l1l2.cache.internal.l1;

import static java.util.Objects.requireNonNull;

import io.l1l2.cache.internal.model.Address;
import io.l1l2.cache.internal.model.Basis;
import io.l1l2.cache.internal.model.Entry;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One attempt to get a key's value into L1: a load, a lookup or a write.
 *
 * <p>A flight is registered before its first request, so that changes to the key can find it. A
 * change <i>detaches</i> it: its callers still get their answer, but nothing is installed and
 * nobody else joins. A key has one registered flight at a time.
 */
public abstract class Flight<K, V> {
  /** Where a flight's value comes from. */
  public enum Origin {
    LOADER,
    REDIS,
    WRITER
  }

  private final K key;
  private final Address address;
  private final long createdAt;

  /** Null until the flight begins. Until then it has read nothing, so no change can outdate it. */
  private volatile @Nullable Basis basis;

  private volatile boolean detached;
  private volatile boolean refreshed;
  private volatile @Nullable CompletableFuture<Void> wakeUp;

  private volatile byte @Nullable [] offer;

  protected Flight(K key, Address address, long realTime) {
    this.key = key;
    this.address = address;
    createdAt = realTime;
  }

  public final K key() {
    return key;
  }

  public final Address address() {
    return address;
  }

  /** In real time, for giving up on a flight whose thread is stuck. */
  public final long createdAt() {
    return createdAt;
  }

  public abstract Origin origin();

  public final boolean hasBegun() {
    return basis != null;
  }

  /** Why its value will be current. Only once it has begun. */
  public final Basis basis() {
    return requireNonNull(basis);
  }

  public final void rebase(Basis newBasis) {
    basis = newBasis;
  }

  public final boolean isDetached() {
    return detached;
  }

  /** Sets what to complete when the flight should stop waiting for another node's lease. */
  public final void wakeThrough(CompletableFuture<Void> signal) {
    wakeUp = signal;
    if (detached) {
      wake(); // It was detached before it had a signal, and nothing will find it again.
    }
  }

  public final void wake() {
    CompletableFuture<Void> signal = wakeUp;
    if (signal != null) {
      signal.complete(null);
    }
  }

  /** Keeps a value that another node has stored. It may or may not be the one that is awaited. */
  public final void keepOffer(byte[] value) {
    offer = value;
  }

  /** Null once the key has been refreshed, since a refresh detaches no flight. */
  public final byte @Nullable [] offer() {
    return refreshed ? null : offer;
  }

  final void markRefreshed() {
    refreshed = true;
  }

  // The next three methods are called under the key's lock.

  /** Whether a new reader's flight takes the key from this one, instead of waiting for it. */
  protected abstract boolean yieldsTo(Flight<K, V> newcomer);

  /**
   * Is told of a change to the key at this point of the log, and tells whether that detaches it.
   */
  protected boolean isEndedBy(long seq) {
    Basis begun = basis;
    return begun != null && begun.seq() < seq;
  }

  protected boolean mayInstall(Entry<V> entry) {
    return true;
  }

  /** Is told that a change came before its end. */
  protected void overtaken() {}

  final void detach() {
    detached = true;
  }
}
