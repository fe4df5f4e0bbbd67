package io.l1l2.cache.internal.l2;

import io.l1l2.bus.Request;
import io.l1l2.bus.RequestQueue;
import io.l1l2.cache.internal.model.OnMiss;

/**
 * Decides whether one cache asks Redis with a plain read or with {@code read.lua}. Either gives the
 * right answer. A plain read costs far less, but takes no lease, so a miss needs a second round
 * trip; and it cannot stop when its reply grows large. So it goes by the latest answers, which are
 * recorded without locks: a lost update only changes a guess.
 */
final class PlainReads {
  private static final int HITS_PER_MISS = 4;
  private static final int MAX_SCORE = 8;
  private static final int SIZE_DECAY = 16;

  /** A bulk read that could bring more than this at a time goes to the script. */
  private static final long MAX_BYTES = 8 << 20;

  private int score;
  private int largestBytes;

  /** About the size of the largest recent entry, or zero while that is unknown. */
  private int expectedBytes;

  boolean suit(OnMiss onMiss, int keys) {
    return expectedBytes > 0
        && (score > 0 || onMiss == OnMiss.REPORT)
        && (keys == 1 || (long) Math.min(keys, RequestQueue.SLICE) * largestBytes <= MAX_BYTES);
  }

  /** How many entries one request should ask for. Each may take two keys. */
  int entriesPerRequest() {
    return Math.max(
        1, Math.min(Request.MOST_KEYS / 2, Request.LARGE / 2 / Math.max(1, expectedBytes)));
  }

  /** A cache that has ever had a large entry keeps its plain reads apart from the others'. */
  Request sized(Request read, int entries) {
    return (largestBytes >= Request.LARGE ? read.asLarge() : read)
        .expecting(entries * expectedBytes);
  }

  /** Takes in the first answer to a question: how large it was, and whether it had the value. */
  void answered(int bytes, boolean hit) {
    if (hit ? score < MAX_SCORE : score > -MAX_SCORE) {
      score += hit ? 1 : -HITS_PER_MISS;
    }
    if (bytes > largestBytes) {
      largestBytes = bytes;
    }
    int expected = expectedBytes;
    int decayed = expected - expected / SIZE_DECAY;
    if (bytes > expected || (hit && bytes < decayed)) {
      expectedBytes = Math.max(bytes, decayed);
    }
  }

  /** A plain read failed, or could not be vouched for. The script gets the next turn. */
  void failed() {
    answered(0, false);
    expectedBytes = 0;
  }
}
