package io.l1l2.cache;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * One run of {@link TieredCache#warmUp}: one batch at a time, each no sooner than the rate allows.
 */
final class WarmUp<K, V> {
  private static final int MAX_BATCH = 500;
  private static final int MAX_ERRORS = 10;

  private final CacheCore<K, V> cache;
  private final BulkLoader<K, V> loader;
  private final List<K> keys;
  private final int keysPerSecond;
  private final Consumer<WarmUpProgress<K>> progress;
  private final CompletableFuture<WarmUpProgress<K>> result = new CompletableFuture<>();
  private final Map<K, Throwable> errors = new LinkedHashMap<>();
  private int warmed;
  private int failed;

  WarmUp(
      CacheCore<K, V> cache,
      Collection<? extends K> keys,
      int keysPerSecond,
      Consumer<WarmUpProgress<K>> progress) {
    this.cache = cache;
    this.loader = cache.spec.loaderForMany();
    this.keys = List.copyOf(new LinkedHashSet<K>(keys));
    this.keysPerSecond = Settings.atLeast("keysPerSecond", keysPerSecond, 1);
    this.progress = requireNonNull(progress, "progress");
  }

  CompletableFuture<WarmUpProgress<K>> start() {
    cache.node.ensureOpen();
    onOwnThread(this::nextBatch);
    return result;
  }

  private void nextBatch() {
    int from = warmed + failed;
    if (from == keys.size()) {
      result.complete(snapshot());
      return;
    }
    cache.node.ensureOpen();
    int size = Math.max(1, Math.min(keysPerSecond / 10, MAX_BATCH));
    long nextAt = System.nanoTime() + TimeUnit.SECONDS.toNanos(size) / keysPerSecond;
    var call = new Call<>(cache.node, Call.Style.ASYNC, Call.OnMiss.LOAD, loader, Call.ANY_AGE);
    List<K> batch = new ArrayList<>();
    for (K key : keys.subList(from, Math.min(from + size, keys.size()))) {
      try {
        var unused = cache.reads.addressOf(key, call);
        batch.add(key);
      } catch (RuntimeException e) {
        failed(key, e);
      }
    }

    List<CompletableFuture<Answer<K, V>>> answers = cache.reads.readEach(batch, call);
    var unused =
        CompletableFuture.allOf(answers.toArray(CompletableFuture[]::new))
            .whenComplete((done, failure) -> onOwnThread(() -> endBatch(batch, answers, nextAt)));
  }

  private void endBatch(List<K> batch, List<CompletableFuture<Answer<K, V>>> answers, long nextAt) {
    for (int i = 0; i < batch.size(); i++) {
      try {
        answers.get(i).join();
        warmed++;
        cache.counters.count(Counters.Event.WARMED_KEY);
      } catch (CompletionException e) {
        failed(batch.get(i), Call.unwrap(e));
      }
    }
    progress.accept(snapshot());
    long delay = warmed + failed == keys.size() ? 0 : nextAt - System.nanoTime();
    cache.node.threads.after(delay, () -> onOwnThread(this::nextBatch));
  }

  private void failed(K key, Throwable failure) {
    if (++failed <= MAX_ERRORS) {
      errors.put(key, failure);
    }
  }

  private WarmUpProgress<K> snapshot() {
    return new WarmUpProgress<>(
        keys.size(), warmed, failed, Collections.unmodifiableMap(new LinkedHashMap<>(errors)));
  }

  /** The progress callback is the user's, and may block. */
  private void onOwnThread(Runnable step) {
    cache.node.threads.loaders.execute(
        () -> {
          try {
            if (!result.isDone()) {
              step.run();
            }
          } catch (RuntimeException | Error e) {
            result.completeExceptionally(e);
          }
        });
  }
}
