package io.l1l2.cache;

import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.LongConsumer;

/**
 * Lets a node distrust a whole shard, cache or tag in constant time.
 *
 * <p>Each doubt takes the next <i>stamp</i> and writes it to its scope. Whatever was read under an
 * earlier stamp than one of its scopes has is <i>suspect</i>, and is served again only after Redis
 * has checked its version token. A hit does not look at scopes: it compares the node's stamp with
 * the one its entry was last checked under. Tags share slots, which costs only a token check.
 */
final class Doubts {
  static final int TAG_SLOTS = 1 << 14;

  final RecentChanges recent;
  private final AtomicLongArray shards;
  private final AtomicLongArray tags = new AtomicLongArray(TAG_SLOTS);
  private volatile long stamp;

  Doubts(int shardCount) {
    shards = new AtomicLongArray(shardCount);
    recent = new RecentChanges(shardCount);
  }

  static int slotOf(String tagSubject) {
    return (tagSubject.hashCode() * 0x9E3779B9) >>> Integer.numberOfLeadingZeros(TAG_SLOTS - 1);
  }

  long stamp() {
    return stamp;
  }

  void doubtShard(int shard) {
    recent.continuityLost(shard);
    doubt(next -> shards.set(shard, next));
  }

  void doubtTag(String tagSubject) {
    doubt(next -> tags.set(slotOf(tagSubject), next));
  }

  /** Writes the scope before the stamp, so whoever sees the new stamp also sees the doubt. */
  synchronized void doubt(LongConsumer scope) {
    long next = stamp + 1;
    scope.accept(next);
    stamp = next;
  }

  boolean hasDoubtedShard(Basis basis) {
    return shards.get(basis.shard()) > basis.stamp();
  }

  boolean hasDoubtedTag(Basis basis) {
    for (int slot : basis.tagSlots()) {
      if (tags.get(slot) > basis.stamp()) {
        return true;
      }
    }
    return false;
  }
}
