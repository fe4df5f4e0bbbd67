package io.l1l2.writebehind;

import java.util.List;

/** Stores queued writes in the source. */
@FunctionalInterface
public interface BatchWriter<K, V> {
  /**
   * Stores and commits the writes, which have distinct keys. A write may be delivered more than
   * once. After a throw, the writes are tried again in smaller batches, to find the one at fault.
   */
  void write(List<Write<K, V>> writes) throws Exception;
}
