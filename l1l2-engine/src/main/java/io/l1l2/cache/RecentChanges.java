package io.l1l2.cache;

import java.util.concurrent.atomic.AtomicLongArray;

/**
 * When this node last learned of a change to each subject, by {@link System#nanoTime}. Subjects
 * share slots, so it may report a change that was another's, but never misses one.
 */
final class RecentChanges {
  private final long origin = System.nanoTime();
  private final AtomicLongArray subjects = new AtomicLongArray(Doubts.TAG_SLOTS);
  private final AtomicLongArray shards;

  RecentChanges(int shardCount) {
    shards = new AtomicLongArray(shardCount);
  }

  void changed(String subject) {
    subjects.accumulateAndGet(Doubts.slotOf(subject), System.nanoTime() - origin, Math::max);
  }

  void continuityLost(int shard) {
    shards.accumulateAndGet(shard, System.nanoTime() - origin, Math::max);
  }

  boolean mayHaveChanged(Address address, long since) {
    long elapsed = since - origin;
    return shards.get(address.shard()) >= elapsed
        || address.dependsOn(s -> subjects.get(Doubts.slotOf(s)) >= elapsed);
  }
}
