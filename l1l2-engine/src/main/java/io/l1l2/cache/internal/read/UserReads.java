package io.l1l2.cache.internal.read;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.l1l2.cache.Read;
import io.l1l2.cache.internal.concurrent.HitCounter;
import io.l1l2.cache.internal.metrics.Counters;
import io.l1l2.cache.internal.metrics.HotKeys;
import io.l1l2.cache.internal.model.CacheSpec;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The misses of the application's own reads. On top of {@link Misses} they are counted, may be
 * answered with a stale value, and may be a loader's inputs.
 */
public final class UserReads<K, V> {
  /** How many keys of an asynchronous bulk read are loaded at once without a bulk loader. */
  private static final int PARALLEL_LOADS = 16;

  private final CacheSpec<K, V> spec;
  private final Misses<K, V> misses;
  private final StaleFallback<K, V> stale;
  private final StandIns<K, V> standIns;
  private final Callers callers;
  private final HotKeys<K> hotKeys;
  private final Counters counters;
  private final InputReads<K, V> inputs;
  private final BulkHits<K, V> bulkHits;

  public UserReads(
      CacheSpec<K, V> spec,
      Misses<K, V> misses,
      StaleFallback<K, V> stale,
      StandIns<K, V> standIns,
      Callers callers,
      HotKeys<K> hotKeys,
      Counters counters,
      InputReads<K, V> inputs,
      BulkHits<K, V> bulkHits) {
    this.bulkHits = bulkHits;
    this.inputs = inputs;
    this.spec = spec;
    this.misses = misses;
    this.stale = stale;
    this.standIns = standIns;
    this.callers = callers;
    this.hotKeys = hotKeys;
    this.counters = counters;
  }

  public CompletableFuture<Answer<K, V>> read(K key, Caller<K, V> caller) {
    return readEach(List.of(key), caller).get(0);
  }

  /** Throws what a read of the key would throw before it begins. */
  public void check(K key, Caller<K, V> caller) {
    var unused = misses.addressOf(key, caller);
  }

  /** Reads distinct keys, with an outcome for each. */
  public List<CompletableFuture<Answer<K, V>>> readEach(List<K> keys, Caller<K, V> caller) {
    Recording recording = Recording.current();
    return recording == null
        ? readAll(keys, caller)
        : inputs.miss(recording, keys, () -> readAll(keys, caller.forInput()));
  }

  private List<CompletableFuture<Answer<K, V>>> readAll(List<K> keys, Caller<K, V> caller) {
    if (keys.size() == 1 || caller.loader == spec.bulkLoader()) {
      return readTogether(keys, caller);
    }
    // The loader takes one key at a time. Leases for all keys would make other nodes wait for loads
    // that have not begun, so the keys are first only looked up.
    List<CompletableFuture<Answer<K, V>>> lookups = misses.read(keys, caller.withoutLoading());
    List<CompletableFuture<Answer<K, V>>> answers = new ArrayList<>(keys.size());
    int width = caller.style == Caller.Style.BLOCKING ? 1 : PARALLEL_LOADS;
    for (int i = 0; i < keys.size(); i++) {
      K key = keys.get(i);
      CompletableFuture<?> turn = i < width ? lookups.get(i) : answers.get(i - width);
      CompletableFuture<Answer<K, V>> lookup = lookups.get(i);
      answers.add(
          turn.exceptionally(failure -> null)
              .thenCompose(previous -> lookup)
              .thenCompose(found -> loadIfMissed(key, found, caller)));
    }
    return answers;
  }

  private CompletableFuture<Answer<K, V>> loadIfMissed(
      K key, Answer<K, V> found, Caller<K, V> caller) {
    return found instanceof Answer.Missed
        ? completedFuture(key)
            .thenComposeAsync(same -> readTogether(List.of(key), caller).get(0), caller.steps)
        : counted(key, completedFuture(found));
  }

  /**
   * Completes a map that {@link Hits#hitAll} began: reads the missing keys into their places, and
   * takes out the absent ones. The first failure ends the read.
   */
  public CompletableFuture<Map<K, V>> readInto(
      Map<K, @Nullable V> values, List<K> missing, Caller<K, V> caller) {
    if (!bulkHits.suits(missing, caller)) {
      return readEachInto(values, missing, caller);
    }
    return bulkHits
        .read(
            missing,
            caller,
            (key, value) -> {
              sample(key);
              counters.count(Counters.Event.L2_HIT);
              place(values, key, value);
            })
        .thenCompose(
            rest ->
                rest.keys().isEmpty()
                    ? completedFuture(withoutNulls(values))
                    : readEachInto(values, rest.keys(), caller.by(rest.route())));
  }

  private static <K, V> void place(Map<K, @Nullable V> values, K key, @Nullable V value) {
    var unused = value == null ? values.remove(key) : values.put(key, value);
  }

  private CompletableFuture<Map<K, V>> readEachInto(
      Map<K, @Nullable V> values, List<K> missing, Caller<K, V> caller) {
    List<CompletableFuture<Answer<K, V>>> answers = readEach(missing, caller);
    var done = new CompletableFuture<Void>();
    var unanswered = new AtomicInteger(answers.size());
    for (var answer : answers) {
      var unused =
          answer.whenComplete(
              (found, failure) -> {
                if (failure != null) {
                  done.completeExceptionally(failure);
                  caller.end();
                } else if (unanswered.decrementAndGet() == 0) {
                  done.complete(null);
                }
              });
    }
    return done.thenApply(
        all -> {
          for (int i = 0; i < missing.size(); i++) {
            place(values, missing.get(i), answers.get(i).join().value());
          }
          return withoutNulls(values);
        });
  }

  public static <K, V> Map<K, @Nullable V> mapFor(Collection<? extends K> keys) {
    return new LinkedHashMap<>(keys.size() * 4 / 3 + 1);
  }

  @SuppressWarnings("NullAway") // The caller has taken the placeholders out.
  public static <K, V> Map<K, V> withoutNulls(Map<K, @Nullable V> values) {
    return values;
  }

  private List<CompletableFuture<Answer<K, V>>> readTogether(List<K> keys, Caller<K, V> caller) {
    List<CompletableFuture<Answer<K, V>>> answers = standIns.read(keys, caller, this::readFresh);
    for (int i = 0; i < keys.size(); i++) {
      answers.set(i, counted(keys.get(i), answers.get(i)));
    }
    return answers;
  }

  private List<CompletableFuture<Answer<K, V>>> readFresh(List<K> keys, Caller<K, V> caller) {
    // A load that the caller may leave must go on without its thread.
    boolean softTimeout = stale.mayTimeOutSoftly(keys, caller);
    List<CompletableFuture<Answer<K, V>>> answers =
        misses.read(
            keys,
            softTimeout ? callers.async(caller.onMiss, caller.demand, caller.loader) : caller);
    for (int i = 0; i < keys.size(); i++) {
      answers.set(i, stale.backing(keys.get(i), caller, answers.get(i), softTimeout));
    }
    return answers;
  }

  private CompletableFuture<Answer<K, V>> counted(K key, CompletableFuture<Answer<K, V>> answer) {
    sample(key);
    return answer.whenComplete((outcome, failure) -> count(outcome));
  }

  private void sample(K key) {
    if (HitCounter.isSampled()) {
      hotKeys.sample(key);
    }
  }

  private void count(@Nullable Answer<K, V> outcome) {
    if (outcome instanceof Answer.Filtered) {
      counters.count(Counters.Event.FILTERED_KEY);
    } else if (!(outcome instanceof Answer.Found<K, V> found)
        || found.level() == Read.Level.SOURCE) {
      counters.count(Counters.Event.MISS);
    } else if (found.level() == Read.Level.L2) {
      counters.count(Counters.Event.L2_HIT);
    } else {
      counters.l1Hits.increment();
    }
  }
}
