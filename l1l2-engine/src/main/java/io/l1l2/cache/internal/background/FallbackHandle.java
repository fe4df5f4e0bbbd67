package io.l1l2.cache.internal.background;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.l1l2.bus.LogThrottle;
import io.l1l2.cache.FallbackWatch;
import io.l1l2.cache.internal.concurrent.Failures;
import io.l1l2.cache.internal.model.Entry;
import io.l1l2.cache.internal.model.Settings;
import io.l1l2.cache.internal.model.Snapshot;
import io.l1l2.cache.internal.read.Answer;
import io.l1l2.cache.internal.read.Recording;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A handle whose readers get the entry that it holds, current or not. */
final class FallbackHandle<K, V> extends OpenHandle<K, V> implements FallbackWatch<V> {
  private static final Logger log = LoggerFactory.getLogger(FallbackHandle.class);

  /** The age of the absence that it starts with, so that any real entry is newer. */
  private static final long BEFORE_ANY = 3 * Settings.LONGEST.toNanos();

  private final V fallback;
  private final CountDownLatch firstLoad = new CountDownLatch(1);
  private final LogThrottle failureLog;
  private volatile boolean hasValue;
  private volatile @Nullable Throwable loadFailure;
  private volatile @Nullable Throwable copyFailure;

  FallbackHandle(K key, V fallback, Parts<K, V> parts) {
    super(key, Entry.unconfirmed(Snapshot.absent(), parts.clock().now() - BEFORE_ANY), parts);
    this.fallback = fallback;
    failureLog = LogThrottle.oncePerMinute(parts.clock());
  }

  /** Takes what the node has, and asks for more. Call it once the handle hears of new entries. */
  void start() {
    Entry<V> last = reads.lastInMemory(key);
    if (last != null) {
      adopt(last);
    }
    keepCurrent();
    if (!isCurrent()) {
      var unused = adoptLastKnown(); // A load that hangs would leave it with the fallback.
    }
  }

  @Override
  public V get() {
    try {
      Entry<V> held = entry;
      boolean plain =
          held.isCurrent(entryClock.getAsLong(), doubts.stamp()) && Recording.current() == null;
      V value = (plain ? held : newest()).read();
      return value != null ? value : fallback;
    } catch (Throwable e) {
      return afterFailedCopy(e);
    }
  }

  private Entry<V> newest() {
    Recording recording = Recording.current();
    if (recording != null) {
      Entry<V> input = reads.inL1For(recording, key);
      if (input != null) {
        return input;
      }
      recording.markIncomplete();
    }
    var unused = isCurrent();
    return entry;
  }

  private V afterFailedCopy(Throwable failure) {
    copyFailure = failure;
    if (failureLog.allows()) {
      log.warn(
          "A handle cannot copy its value, and gives its fallback (logged once a minute)", failure);
    }
    return fallback;
  }

  /**
   * Call it once the node has applied some changes. Returns null if the handle can give nothing
   * older than those. Otherwise it hurries the handle, and returns a test for when that is so.
   */
  @Nullable BooleanSupplier catchUpWith(Predicate<String> changed) {
    long since = entryClock.getAsLong();
    BooleanSupplier earlierFetch = fetchesUnderWay(); // It may have read an input that has changed.
    BooleanSupplier caughtUp =
        () ->
            closed
                || isCurrent()
                || entry.basis().knownAt() - since > 0
                || !(earlierFetch.getAsBoolean() || reads.mayConcern(changed, key, entry));
    if (caughtUp.getAsBoolean()) {
      return null;
    }
    retryAtOnce();
    keepCurrent();
    return caughtUp;
  }

  @Override
  public Optional<Duration> age() {
    if (!hasValue) {
      return Optional.empty();
    }
    long bornAt = entry.bornAt();
    return Optional.of(Duration.ofNanos(entryClock.getAsLong() - bornAt));
  }

  @Override
  public boolean isConfirmed() {
    return isCurrent();
  }

  @Override
  public Optional<Throwable> lastError() {
    Throwable ofCopy = copyFailure;
    return Optional.ofNullable(ofCopy != null || isCurrent() ? ofCopy : loadFailure);
  }

  @Override
  public boolean awaitFirstValue(Duration timeout) {
    try {
      var unused = firstLoad.await(NANOSECONDS.convert(timeout), NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return hasValue;
  }

  @Override
  public FallbackWatch<V> onChange(Consumer<? super @Nullable V> listener) {
    listen(listener, false);
    return this;
  }

  @Override
  public FallbackWatch<V> onValue(Consumer<? super @Nullable V> listener) {
    listen(listener, true);
    return this;
  }

  @Override
  public void close() {
    super.close();
    firstLoad.countDown();
  }

  @Override
  Snapshot<V> forListeners(Entry<V> held) {
    return held.isAbsent() ? new Snapshot<>(fallback, null, 0) : held.snapshot();
  }

  @Override
  synchronized void hold(Entry<V> newest) {
    if (closed) {
      return;
    } else if (newest.snapshot().isUncopyable()) {
      loadFailure = new IllegalStateException("The loaded value can be neither shared nor copied");
      return;
    }
    super.hold(newest);
    hasValue = true;
    copyFailure = null;
  }

  @Override
  void foundCurrent() {
    loadFailure = null;
    firstLoad.countDown();
  }

  @Override
  void fetched(@Nullable Answer<K, V> answer, @Nullable Throwable failure) {
    Entry<V> found = answer == null ? null : answer.entry();
    if (found != null) {
      if (!found.snapshot().isUncopyable()) {
        loadFailure = null;
      }
      firstLoad.countDown();
    } else if (failure != null) {
      loadFailure = Failures.unwrap(failure);
      var unused = adoptLastKnown().whenComplete((done, alsoFailed) -> firstLoad.countDown());
    }
  }

  /** It fails only for a key that has no address, which the fetch reports. */
  private CompletableFuture<Void> adoptLastKnown() {
    return reads
        .lastAnywhere(key)
        .thenAccept(
            last -> {
              if (last != null) {
                adopt(last);
              }
            });
  }
}
