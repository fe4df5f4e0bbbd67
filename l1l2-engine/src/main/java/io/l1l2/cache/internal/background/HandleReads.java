package io.l1l2.cache.internal.background;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.l1l2.bus.NodeClock;
import io.l1l2.cache.internal.concurrent.CallersContext;
import io.l1l2.cache.internal.concurrent.NodeThreads;
import io.l1l2.cache.internal.l1.LocalTier;
import io.l1l2.cache.internal.lastgood.LastKnownGood;
import io.l1l2.cache.internal.model.Addresses;
import io.l1l2.cache.internal.model.CacheSpec;
import io.l1l2.cache.internal.model.Entry;
import io.l1l2.cache.internal.model.Freshness;
import io.l1l2.cache.internal.model.Inputs;
import io.l1l2.cache.internal.model.OnMiss;
import io.l1l2.cache.internal.model.Snapshot;
import io.l1l2.cache.internal.read.Answer;
import io.l1l2.cache.internal.read.Caller;
import io.l1l2.cache.internal.read.Callers;
import io.l1l2.cache.internal.read.Demand;
import io.l1l2.cache.internal.read.InputReads;
import io.l1l2.cache.internal.read.Recording;
import io.l1l2.cache.internal.read.UserReads;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The ways in which one cache's handles get their values. Most of a handle's loads have no caller,
 * so all run in the background. A loader that needs its caller's thread then fails from the first
 * read on, and not minutes later.
 */
public final class HandleReads<K, V> {
  private final CacheSpec<K, V> spec;
  private final LocalTier<K, V> local;
  private final UserReads<K, V> reads;
  private final Refresher<K, V> refresher;
  private final Callers callers;
  private final NodeThreads threads;
  private final NodeClock clock;
  private final Renewals<K, V> renewals;
  private final Addresses<K> addresses;
  private final LastKnownGood<K, V> lastKnown;
  private final InputReads<K, V> inputs;
  private final Freshness freshness;

  public HandleReads(
      CacheSpec<K, V> spec,
      LocalTier<K, V> local,
      UserReads<K, V> reads,
      Refresher<K, V> refresher,
      Callers callers,
      NodeThreads threads,
      NodeClock clock,
      Renewals<K, V> renewals,
      Addresses<K> addresses,
      LastKnownGood<K, V> lastKnown,
      InputReads<K, V> inputs,
      Freshness freshness) {
    this.freshness = freshness;
    this.inputs = inputs;
    this.addresses = addresses;
    this.lastKnown = lastKnown;
    this.renewals = renewals;
    this.spec = spec;
    this.local = local;
    this.reads = reads;
    this.refresher = refresher;
    this.callers = callers;
    this.threads = threads;
    this.clock = clock;
  }

  /** The key's entry in L1, which is refreshed if it is due. */
  @Nullable Entry<V> inL1(K key) {
    return local.usable(key, clock.now(), renewals::byHandle);
  }

  /** The same, noted as an input of the loader that reads it. */
  @Nullable Entry<V> inL1For(Recording recording, K key) {
    return inputs.hit(recording, key, () -> inL1(key));
  }

  /** Reads the key, and waits for the answer. A hit is not counted. */
  Answer<K, V> now(K key) {
    Recording recording = Recording.current();
    Entry<V> entry = recording == null ? inL1(key) : inL1For(recording, key);
    return entry != null ? Answer.Found.inL1(entry) : blocking(key, new Demand.AnyAge());
  }

  /** The result is null if too many background reads are running. */
  CompletableFuture<@Nullable Answer<K, V>> inBackground(K key) {
    return refresher.fetch(key, spec.loader());
  }

  boolean isBypassed() {
    return freshness.isBypassed();
  }

  /** Whether a change to a subject that passes the test may have outdated this entry of the key. */
  boolean mayConcern(Predicate<String> changed, K key, Entry<V> entry) {
    Inputs derivedFrom = entry.basis().inputs();
    return addresses.of(key).dependsOn(changed)
        || (derivedFrom != null && derivedFrom.mayDependOn(changed));
  }

  /**
   * The newest value that this process has, current or not, unless it was cleared. It does no I/O.
   */
  @Nullable Entry<V> lastInMemory(K key) {
    Entry<V> resident = local.peek(key);
    return resident != null && !freshness.isSuspect(resident.basis())
        ? resident
        : lastKnown.peek(key);
  }

  /** The last known good value, once Redis has been asked for a newer one. */
  CompletableFuture<@Nullable Entry<V>> lastAnywhere(K key) {
    if (spec.policy().lastKnownGoodAge().isZero()) {
      return completedFuture(null);
    }
    return completedFuture(key)
        .thenComposeAsync(same -> lastKnown.recall(key, addresses.of(key)), threads.workers)
        .<@Nullable Entry<V>>thenApply(fromRedis -> lastKnown.peek(key));
  }

  ChangeListener<V> listener(
      K key, Consumer<? super @Nullable V> listener, @Nullable Snapshot<V> known) {
    return new ChangeListener<>(
        spec,
        listener,
        known,
        () -> blocking(key, new Demand.FromSource()).value(),
        threads.loaders);
  }

  private Answer<K, V> blocking(K key, Demand demand) {
    Caller<K, V> waiting = callers.blocking(OnMiss.LOAD, demand, spec.requireLoader());
    reads.check(key, waiting); // A loader that reads its own key would wait for itself.
    return waiting.await(
        reads.read(key, callers.async(OnMiss.LOAD, demand, spec.loader(), CallersContext.NONE)));
  }
}
