package io.l1l2.cache.internal.l1;

import java.util.Objects;
import java.util.concurrent.atomic.AtomicIntegerArray;
import org.jspecify.annotations.Nullable;

/**
 * Counts the changes to keys, for reads that register no flight. Keys share the counts, so one may
 * seem to have changed when another did, but no change is missed.
 */
final class ChangeCounts {
  private static final int BITS = 10;

  /** Made by the first such read. Until then there is nobody to tell. */
  private volatile @Nullable AtomicIntegerArray counts;

  int of(Object key) {
    AtomicIntegerArray table = counts;
    return (table != null ? table : create()).get(indexOf(key));
  }

  void add(Object key) {
    AtomicIntegerArray table = counts;
    if (table != null) {
      table.incrementAndGet(indexOf(key));
    }
  }

  private synchronized AtomicIntegerArray create() {
    AtomicIntegerArray table =
        Objects.requireNonNullElseGet(counts, () -> new AtomicIntegerArray(1 << BITS));
    counts = table;
    return table;
  }

  private static int indexOf(Object key) {
    return (key.hashCode() * 0x9E3779B9) >>> (Integer.SIZE - BITS);
  }
}
