package io.l1l2.cache.internal.model;

import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.LongConsumer;

/**
 * Lets a node distrust a whole shard, cache or tag, or all that was derived from a key, in constant
 * time.
 *
 * <p>Each doubt takes the next <i>stamp</i> and writes it to its scope. Whatever was read under an
 * earlier stamp than one of its scopes has is <i>suspect</i>, and is served again only after Redis
 * has checked its version token. A hit does not look at scopes: it compares the node's stamp with
 * the one its entry was last checked under. Tags share slots, which costs only a token check.
 */
public final class Doubts {
  static final int TAG_SLOTS = 1 << 14;

  private final AtomicLongArray shards;
  private final AtomicLongArray tags = new AtomicLongArray(TAG_SLOTS);

  /** A bit for each tag slot that a key on this node has ever used. */
  private final AtomicLongArray tracked = new AtomicLongArray(TAG_SLOTS / Long.SIZE);

  public final InputScopes inputs = new InputScopes();

  private volatile long stamp;

  public Doubts(int shardCount) {
    shards = new AtomicLongArray(shardCount);
  }

  static int slotOf(String tagSubject) {
    return (tagSubject.hashCode() * 0x9E3779B9) >>> Integer.numberOfLeadingZeros(TAG_SLOTS - 1);
  }

  public long stamp() {
    return stamp;
  }

  public void doubtShard(int shard) {

    doubt(next -> shards.set(shard, next));
  }

  /** Returns a tag's slot. Must come before the basis of any read that depends on the tag. */
  public int track(String tagSubject) {
    int slot = slotOf(tagSubject);
    if (!isTracked(slot)) {
      tracked.accumulateAndGet(slot / Long.SIZE, 1L << (slot % Long.SIZE), (a, b) -> a | b);
    }
    return slot;
  }

  /** A new stamp slows the next hit of every entry, so a tag that no key here has takes none. */
  public void doubtTag(String tagSubject) {
    int slot = slotOf(tagSubject);
    if (isTracked(slot)) {
      doubt(next -> tags.set(slot, next));
    }
  }

  /** Makes suspect whatever was derived from this key, or from any key of this cache or tag. */
  public void doubtDerived(String subject) {
    InputScopes.Scope scope = inputs.find(subject);
    if (scope != null) {
      doubt(next -> scope.doubtedAt = next);
      scope.listeners.forEach(Runnable::run);
    }
  }

  /**
   * Makes suspect each derived value whose inputs are not all known. No change does that by itself.
   */
  public void doubtUnknownInputs() {
    doubt(next -> inputs.unknown.doubtedAt = next);
  }

  /** Makes the next hit of every entry ask {@link Freshness} again. */
  public void recheckAll() {
    doubt(next -> {});
  }

  private boolean isTracked(int slot) {
    return (tracked.get(slot / Long.SIZE) & (1L << (slot % Long.SIZE))) != 0;
  }

  /**
   * Writes the scope first and the stamp second. In the other order, an entry could stay current:
   *
   * <ol>
   *   <li>This thread publishes the new stamp.
   *   <li>A reader sees it, finds no doubt in the entry's scopes, and marks it checked under it.
   *   <li>This thread writes the scope, which no hit looks at until the stamp changes again.
   * </ol>
   */
  synchronized void doubt(LongConsumer scope) {
    long next = stamp + 1;
    scope.accept(next);
    stamp = next;
  }

  boolean hasDoubtedShard(Basis basis) {
    Inputs derivedFrom = basis.inputs();
    if (derivedFrom != null) {
      for (int shard : derivedFrom.shards) {
        if (shards.get(shard) > basis.stamp()) {
          return true;
        }
      }
    }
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
