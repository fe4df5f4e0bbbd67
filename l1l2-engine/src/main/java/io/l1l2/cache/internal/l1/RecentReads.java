package io.l1l2.cache.internal.l1;

import io.l1l2.cache.internal.model.Entry;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The keys that were read since a full L1 last took an entry. Telling Caffeine of a read costs more
 * than the rest of a hit, and matters only when it next evicts. So a hit just notes its key here,
 * and the next miss passes the keys on.
 *
 * <p>Two limits keep that cheap. Once the list is full, as it soon is when nothing misses, hits
 * write nothing. And each entry has an allowance of reads, which grows by one each <i>round</i>.
 * That is enough for the hottest keys, which make most reads, to stay at Caffeine's highest count.
 *
 * <p>It is racy on purpose: a lost update passes on a read more or fewer.
 */
final class RecentReads {
  private static final int CAPACITY = 256;

  /** Caffeine counts no higher. */
  private static final int MOST_ALLOWED = 15;

  private final AtomicReferenceArray<@Nullable Object> keys = new AtomicReferenceArray<>(CAPACITY);
  private int size;
  private byte round;
  private long toldInRound;

  /** Gives a new entry its full allowance. */
  void welcome(Entry<?> entry) {
    entry.readsTold = (byte) (round - MOST_ALLOWED);
  }

  void add(Entry<?> entry) {
    int index = size;
    if (index < CAPACITY && entry.readsTold != round) {
      int allowed = Math.min((round - entry.readsTold) & 0xFF, MOST_ALLOWED);
      entry.readsTold = (byte) (round - allowed + 1);
      keys.setRelease(index, entry.key);
      size = index + 1;
    }
  }

  /** Passes the keys on in order, before an entry is added to an L1 of this many. */
  void drain(long entries, Consumer<Object> told) {
    int count = size;
    for (int index = 0; index < count; index++) {
      Object key = keys.getAcquire(index);
      keys.setRelease(index, null);
      if (key != null) {
        told.accept(key);
      }
    }
    size = 0;
    // Caffeine halves its counts after ten reads or writes per entry, so every twenty rounds.
    toldInRound += count + 1;
    if (toldInRound > entries / 2) {
      toldInRound = 0;
      round++;
    }
  }
}
