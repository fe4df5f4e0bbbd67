package io.l1l2.cache;

import io.l1l2.bus.Request;
import java.util.List;
import java.util.function.Predicate;

/**
 * Where one key lives.
 *
 * @param prefix what the Redis keys of its shard start with
 * @param subject the entry's subject
 */
record Address(int shard, String prefix, String subject, Generations generations) {

  /**
   * The generations that an entry depends on: its cache's, then its tags'.
   *
   * @param keys the Redis key of each subject
   * @param tagSlots where {@link Doubts} tracks the tags
   */
  @SuppressWarnings("ArrayRecordComponent") // Shared with the key's L1 entry, and never changed.
  record Generations(List<String> subjects, List<String> keys, int[] tagSlots) {}

  /** The Redis keys of the entry and of its claims. */
  List<String> redisKeys() {
    return Subjects.redisKeys(prefix, subject);
  }

  /** A script's request about the entry, with the generations among what is common. */
  Request request(List<String> commonArgs, List<byte[]> args) {
    return new Request(
        shard, new Request.Common(generations.keys(), commonArgs), redisKeys(), args);
  }

  /** Whether the entry's subject passes the test, or that of one of its generations. */
  boolean dependsOn(Predicate<String> test) {
    return test.test(subject) || generations.subjects().stream().anyMatch(test);
  }
}
