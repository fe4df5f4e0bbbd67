package io.l1l2.cache;

import java.util.List;

/**
 * Where one key lives.
 *
 * @param subjects the entry's subject, then those of the generations it depends on
 * @param redisKeys the Redis key of each subject
 * @param tagSlots where {@link Doubts} tracks the key's tags
 */
@SuppressWarnings("ArrayRecordComponent") // Shared with the key's L1 entry, and never changed.
record Address(int shard, List<String> subjects, List<String> redisKeys, int[] tagSlots) {
  String subject() {
    return subjects.get(0);
  }
}
