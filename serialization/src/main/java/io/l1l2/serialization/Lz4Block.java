package io.l1l2.serialization;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Writes a standard LZ4 block, which lz4-java reads.
 *
 * <p>That library's fast compressors need JNI or {@code Unsafe}, for which newer JDKs print
 * warnings, and its portable one takes several times as long as serializing the value. This one
 * compares eight bytes at a time and looks for no shorter match, giving up some ratio for speed.
 */
final class Lz4Block {
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final int HASH_BITS = 12;
  private static final long HASH_MULTIPLIER = 0x9E3779B97F4A7C15L;

  /** Every two probes in a row that find nothing lengthen the stride by a byte. */
  private static final int STRIDE_SHIFT = 1;

  // Fixed by the format.
  private static final int MIN_MATCH = 4;
  private static final int MAX_DISTANCE = 0xFFFF;
  private static final int UNMATCHED_TAIL = 12;
  private static final int NIBBLE = 15;

  private Lz4Block() {}

  /** Returns the room that {@link #compress} needs for {@code size} bytes. */
  static int bound(int size) {
    return size + size / 255 + 32;
  }

  /**
   * Compresses {@code in[start, end)} to {@code out} from {@code at}, and returns where it ends.
   */
  static int compress(byte[] in, int start, int end, byte[] out, int at) {
    int[] seen = new int[1 << HASH_BITS];
    int limit = end - UNMATCHED_TAIL;
    int literals = start;
    int misses = 0;
    for (int i = start; i < limit; ) {
      long prefix = word(in, i);
      int hash = (int) ((prefix * HASH_MULTIPLIER) >>> (Long.SIZE - HASH_BITS));
      int earlier = seen[hash];
      seen[hash] = i;
      int distance = i - earlier;
      if (word(in, earlier) != prefix || earlier <= start || distance > MAX_DISTANCE) {
        i += 1 + (misses++ >>> STRIDE_SHIFT);
        continue;
      }
      int matchEnd = matchEnd(in, i + Long.BYTES, distance, limit);
      int extra = matchEnd - i - MIN_MATCH;
      at = writeLiterals(in, literals, i - literals, Math.min(extra, NIBBLE), out, at);
      out[at++] = (byte) distance;
      out[at++] = (byte) (distance >>> Byte.SIZE);
      at = writeLongLength(extra, out, at);
      i = matchEnd;
      literals = matchEnd;
      misses = 0;
    }
    return writeLiterals(in, literals, end - literals, 0, out, at);
  }

  private static int matchEnd(byte[] in, int from, int distance, int limit) {
    int i = from;
    for (; i + Long.BYTES <= limit; i += Long.BYTES) {
      long difference = word(in, i) ^ word(in, i - distance);
      if (difference != 0) {
        return i + Long.numberOfTrailingZeros(difference) / Byte.SIZE;
      }
    }
    return i;
  }

  /** Writes a sequence's token, which also starts the match's length, and then its literals. */
  private static int writeLiterals(
      byte[] in, int from, int count, int matchNibble, byte[] out, int at) {
    out[at] = (byte) (Math.min(count, NIBBLE) << 4 | matchNibble);
    int copyAt = writeLongLength(count, out, at + 1);
    System.arraycopy(in, from, out, copyAt, count);
    return copyAt + count;
  }

  /** Writes the part of a length that does not fit in its half of the token. */
  private static int writeLongLength(int length, byte[] out, int at) {
    for (int rest = length - NIBBLE; rest >= 0; rest -= 255) {
      out[at++] = (byte) Math.min(rest, 255);
    }
    return at;
  }

  private static long word(byte[] bytes, int index) {
    return (long) LONG.get(bytes, index);
  }
}
