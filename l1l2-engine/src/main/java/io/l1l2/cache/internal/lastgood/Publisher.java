package io.l1l2.cache.internal.lastgood;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.l1l2.bus.NodeClock;
import io.l1l2.bus.RequestQueue;
import io.l1l2.cache.internal.l2.RemoteLastValues;
import io.l1l2.cache.internal.model.Address;
import io.l1l2.cache.internal.model.LastValue;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Sends one cache's last values to Redis in the background, a batch at a time, so that no load or
 * put waits for it. Only a key's latest value waits, and it does so through an outage.
 */
final class Publisher<K, V> {
  private static final long BATCH_BYTES = 4 << 20;
  private static final long PAUSE = MILLISECONDS.toNanos(500);

  private record Unsent<V>(Address address, LastValue<V> value) {}

  private final Map<K, Unsent<V>> unsent = new ConcurrentHashMap<>();
  private final RemoteLastValues<V> remote;
  private final Executor workers;
  private final NodeClock clock;
  private final AtomicBoolean sending = new AtomicBoolean();
  private volatile long nextAt;

  Publisher(RemoteLastValues<V> remote, Executor workers, NodeClock clock) {
    this.remote = remote;
    this.workers = workers;
    this.clock = clock;
    nextAt = clock.real();
  }

  void add(K key, Address address, LastValue<V> value) {
    unsent.put(key, new Unsent<>(address, value));
  }

  /** For a value that Redis has lost. One that is already waiting is no older. */
  void addAgain(K key, Address address, LastValue<V> value) {
    unsent.putIfAbsent(key, new Unsent<>(address, value));
  }

  void remove(K key) {
    unsent.remove(key);
  }

  boolean isEmpty() {
    return unsent.isEmpty();
  }

  void tick() {
    if (!unsent.isEmpty() && clock.real() - nextAt >= 0 && sending.compareAndSet(false, true)) {
      var unused =
          completedFuture(null)
              .thenComposeAsync(none -> send(RequestQueue.SLICE, BATCH_BYTES), workers)
              .whenComplete((progressed, failure) -> sent(failure == null && progressed));
    }
  }

  /** Submits all that waits, on this thread. */
  void flush() {
    var unused = send(Integer.MAX_VALUE, Long.MAX_VALUE);
  }

  private void sent(boolean progressed) {
    nextAt = clock.real() + (progressed ? 0 : PAUSE);
    sending.set(false);
    if (progressed) {
      tick();
    }
  }

  /** The result tells whether any value was sent and all were answered. */
  private CompletableFuture<Boolean> send(int maxCount, long maxBytes) {
    CompletableFuture<Boolean> answered = completedFuture(true);
    int count = 0;
    long bytes = 0;
    for (Map.Entry<K, Unsent<V>> each : unsent.entrySet()) {
      Unsent<V> next = each.getValue();
      if (remote.canKeep(next.address())) {
        CompletableFuture<Boolean> kept =
            remote
                .keep(next.address(), next.value())
                .thenApply(
                    done -> {
                      if (done) {
                        forget(each.getKey(), next);
                      }
                      return done;
                    });
        answered = answered.thenCombine(kept, Boolean::logicalAnd);
        bytes += next.value().snapshot().bytes();
        if (++count >= maxCount || bytes >= maxBytes) {
          break;
        }
      }
    }
    return count == 0 ? completedFuture(false) : answered;
  }

  /** By identity, since equality would run the value's own {@code equals} on Redisson's thread. */
  @SuppressWarnings("ReferenceEquality")
  private void forget(K key, Unsent<V> sent) {
    unsent.computeIfPresent(key, (same, waiting) -> waiting == sent ? null : waiting);
  }
}
