package io.l1l2.cache.internal.l2;

import io.l1l2.cache.internal.model.Address;
import io.l1l2.cache.internal.model.Entry;
import io.l1l2.cache.internal.model.OnMiss;
import io.micrometer.observation.Observation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The reads of a cache that has no L2. */
final class NoReads<V> implements RemoteReads<V> {
  @Override
  public boolean canRead(Address address) {
    return false;
  }

  @Override
  public boolean expectsHits(int keys) {
    return false;
  }

  @Override
  public @Nullable Question<V> question(
      Question.Asker asker, @Nullable Entry<V> known, OnMiss onMiss, int keys, Route route) {
    return null;
  }

  @Override
  public void ask(
      List<Question<V>> questions, OnMiss onMiss, @Nullable Observation parent, Runnable answered) {
    answered.run();
  }
}
