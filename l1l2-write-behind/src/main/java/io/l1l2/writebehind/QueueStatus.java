package io.l1l2.writebehind;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * One shard's queue at one moment.
 *
 * @param oldestVersion of the writes to flush, or 0 if there are none
 * @param pending writes to flush, and dead letters
 */
record QueueStatus(
    long serverMillis, long lastVersion, long oldestVersion, long pending, long dead) {

  static QueueStatus parse(ByteBuffer reply) {
    long[] numbers =
        Arrays.stream(QueuedWrite.line(reply).split(" ", -1)).mapToLong(Long::parseLong).toArray();
    return new QueueStatus(numbers[0], numbers[1], numbers[2], numbers[3], numbers[4]);
  }

  /** A version is about the time of its write, in microseconds. */
  long lagMillis() {
    return oldestVersion == 0 ? 0 : Math.max(0, serverMillis - oldestVersion / 1000);
  }

  boolean hasFlushedUpTo(long version) {
    return oldestVersion == 0 || oldestVersion > version;
  }
}
