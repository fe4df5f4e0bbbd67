package io.l1l2.cache.internal.read;

import io.l1l2.bus.NodeClock;
import io.l1l2.cache.internal.l1.LocalTier;
import io.l1l2.cache.internal.model.Addresses;
import io.l1l2.cache.internal.model.Basis;
import io.l1l2.cache.internal.model.Doubts;
import io.l1l2.cache.internal.model.Entry;
import io.l1l2.cache.internal.model.Freshness;
import io.l1l2.cache.internal.model.Input;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Tells a loader's {@link Recording} of its reads of one cache, and other values whether their
 * inputs there still hold.
 */
public final class InputReads<K, V> {
  private final Addresses<K> addresses;
  private final LocalTier<K, V> local;
  private final Freshness freshness;
  private final Doubts doubts;
  private final NodeClock clock;

  public InputReads(
      Addresses<K> addresses,
      LocalTier<K, V> local,
      Freshness freshness,
      Doubts doubts,
      NodeClock clock) {
    this.addresses = addresses;
    this.local = local;
    this.freshness = freshness;
    this.doubts = doubts;
    this.clock = clock;
  }

  /**
   * Looks in L1. A value that a refresh has replaced is no hit here: what is made from it would
   * outlast it.
   */
  public @Nullable Entry<V> hit(Recording recording, K key, Supplier<@Nullable Entry<V>> look) {
    Reading reading = recording.begin(addresses.of(key), doubts);
    Entry<V> entry = look.get();
    boolean usable = entry != null && entry.basis().cover() != Basis.Cover.SUPERSEDED;
    if (reading != null && entry != null && usable) {
      end(reading, entry);
    } else if (reading != null) {
      reading.cancel();
    }
    return usable ? entry : null;
  }

  /** Reads past L1. Each answer is noted before the loader can have it. */
  List<CompletableFuture<Answer<K, V>>> miss(
      Recording recording, List<K> keys, Supplier<List<CompletableFuture<Answer<K, V>>>> read) {
    List<@Nullable Reading> readings = new ArrayList<>(keys.size());
    keys.forEach(key -> readings.add(recording.begin(addresses.of(key), doubts)));
    List<CompletableFuture<Answer<K, V>>> answers = read.get();
    for (int i = 0; i < keys.size(); i++) {
      Reading reading = readings.get(i);
      if (reading != null) {
        answers.set(i, answers.get(i).thenApply(answer -> noted(reading, answer)));
      }
    }
    return answers;
  }

  private Answer<K, V> noted(Reading reading, Answer<K, V> answer) {
    if (answer instanceof Answer.Found<K, V> found) {
      end(reading, found.entry());
    } else if (answer instanceof Answer.Missed<K, V> missed) {
      return new Answer.Missed<>(missed.flight(), filled -> end(reading, filled));
    }
    return answer;
  }

  private void end(Reading reading, Entry<V> entry) {
    Basis basis = entry.basis();
    boolean expired = clock.now() - entry.expiresAt() >= 0;
    reading.end(
        new Reading.Seen(
            basis, entry.lifetime(), entry.version, freshness.currentAt(basis), expired));
  }

  /** When L1's entry was last known to be current, if it is this version and still trusted. */
  public OptionalLong currentAt(Input input) {
    K key = addresses.keyOf(input.address().subject());
    Entry<V> entry = key == null ? null : local.peek(key);
    if (entry == null || entry.version != input.version()) {
      return OptionalLong.empty();
    }
    Basis basis = entry.basis();
    long currentAt = freshness.currentAt(basis);
    return basis.cover() == Basis.Cover.LOG && entry.isTrusted(freshness, clock.now())
        ? OptionalLong.of(currentAt)
        : OptionalLong.empty();
  }
}
