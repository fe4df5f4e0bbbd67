package io.l1l2.serialization;

import com.esotericsoftware.kryo.io.Output;

/** The buffer that one value is written to, which enforces the limits on size and nesting. */
@SuppressWarnings("UnsynchronizedOverridesSynchronized")
final class ValueOutput extends Output {
  private static final int INITIAL_BYTES = 256;

  private final int headerBytes;
  private byte[] scratch = {};
  private int depth;

  /** Leaves room for a header, which does not count towards {@code maxBytes}. */
  ValueOutput(int headerBytes, int maxBytes) {
    super(headerBytes + Math.min(INITIAL_BYTES, maxBytes), headerBytes + maxBytes);
    this.headerBytes = headerBytes;
    position = headerBytes;
  }

  @Override
  public void reset() {
    position = headerBytes;
    depth = 0;
  }

  @Override
  protected boolean require(int required) {
    if (capacity - position >= required) {
      return false;
    } else if (required > maxCapacity - position) {
      throw new EncodeException("The value exceeds maxValueBytes, " + (maxCapacity - headerBytes));
    }
    return super.require(required);
  }

  /** Steps into an object, collection or array. */
  void enter(Object value) {
    if (++depth > KryoCodec.MAX_DEPTH) {
      throw new EncodeException(
          "The value has a cycle, or is nested more than "
              + KryoCodec.MAX_DEPTH
              + " deep, at a "
              + value.getClass().getTypeName());
    }
  }

  void leave() {
    depth--;
  }

  /**
   * Writes Latin-1 text as its length plus one and its bytes, which a reader copies in one step.
   * Other text is a zero and Kryo's encoding, which keeps unpaired surrogates.
   */
  @SuppressWarnings("deprecation") // This getBytes copies Latin-1 exactly, and allocates nothing.
  void writeText(String text) {
    int length = text.length();
    for (int i = 0; i < length; i++) {
      if (text.charAt(i) > 0xFF) {
        writeVarInt(0, true);
        writeString(text);
        return;
      }
    }
    writeVarInt(length + 1, true);
    require(length);
    text.getBytes(0, length, buffer, position);
    position += length;
  }

  /** Returns a second array, of at least this size, that is reused along with this buffer. */
  byte[] scratch(int size) {
    if (scratch.length < size) {
      scratch = new byte[size];
    }
    return scratch;
  }
}
