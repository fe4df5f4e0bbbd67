package io.l1l2.cache.internal.write;

import io.l1l2.cache.internal.l1.Flight;
import io.l1l2.cache.internal.model.Address;
import io.l1l2.cache.internal.model.Entry;

/**
 * The flight of a write. It expects to hear of one change, its own, so a change does not detach it.
 * It notes the latest one instead, and installs only a value that is known to reflect that.
 */
final class WriteFlight<K, V> extends Flight<K, V> {
  private long changedAt;

  WriteFlight(K key, Address address, long realTime) {
    super(key, address, realTime);
  }

  @Override
  public Origin origin() {
    return Origin.WRITER;
  }

  /** Nobody waits for a write. */
  @Override
  protected boolean yieldsTo(Flight<K, V> newcomer) {
    return true;
  }

  @Override
  protected boolean isEndedBy(long seq) {
    changedAt = Math.max(changedAt, seq);
    return false;
  }

  @Override
  protected boolean mayInstall(Entry<V> entry) {
    return changedAt <= entry.seq();
  }
}
