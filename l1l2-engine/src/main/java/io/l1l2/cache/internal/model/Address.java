package io.l1l2.cache.internal.model;

import io.l1l2.cache.internal.names.Subjects;
import java.util.List;
import java.util.function.Predicate;

/**
 * Where one key lives.
 *
 * @param prefix what the Redis keys of its shard start with
 * @param subject the entry's subject
 */
public record Address(int shard, String prefix, String subject, Generations generations) {

  /**
   * The generations that an entry depends on: its cache's, then its tags'.
   *
   * @param keys the Redis key of each subject
   * @param tagSlots where {@link Doubts} tracks the tags
   */
  @SuppressWarnings("ArrayRecordComponent") // Shared with the key's L1 entry, and never changed.
  public record Generations(List<String> subjects, List<String> keys, int[] tagSlots) {}

  /** The Redis keys of the entry and of its claims. */
  public List<String> redisKeys() {
    return Subjects.redisKeys(prefix, subject);
  }

  /** Whether the entry's subject passes the test, or that of one of its generations. */
  public boolean dependsOn(Predicate<String> test) {
    boolean passes = test.test(subject);
    for (int i = 0; !passes && i < generations.subjects().size(); i++) {
      passes = test.test(generations.subjects().get(i));
    }
    return passes;
  }
}
