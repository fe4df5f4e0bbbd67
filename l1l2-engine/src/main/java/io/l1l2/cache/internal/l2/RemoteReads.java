package io.l1l2.cache.internal.l2;

import io.l1l2.cache.internal.model.Address;
import io.l1l2.cache.internal.model.Entry;
import io.l1l2.cache.internal.model.OnMiss;
import io.micrometer.observation.Observation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How one cache asks L2 for keys. */
public interface RemoteReads<V> {
  /** Whether L2 may be asked: it is up, and no invalidation of the key is waiting for it. */
  boolean canRead(Address address);

  /** Whether so many keys are likely to be found by a plain read. */
  boolean expectsHits(int keys);

  /**
   * Prepares the question about one key, or returns null if L2 may not be asked.
   *
   * @param known this node's older entry for the key, which saves sending an unchanged value
   * @param keys how many keys the read has
   */
  @Nullable Question<V> question(
      Question.Asker asker, @Nullable Entry<V> known, OnMiss onMiss, int keys, Route route);

  /**
   * Sends questions, and runs {@code answered} on some thread when each has its reply or timeout.
   */
  void ask(
      List<Question<V>> questions, OnMiss onMiss, @Nullable Observation parent, Runnable answered);
}
