package io.l1l2.serialization;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import com.esotericsoftware.kryo.io.Input;

/** The bytes of one value, which are not trusted to declare honest sizes or nesting. */
@SuppressWarnings("InputStreamSlowMultibyteRead")
final class ValueInput extends Input {
  private int unclaimedBytes;
  private int depth;

  ValueInput(byte[] bytes, int offset, int length) {
    super(bytes, offset, length);
    unclaimedBytes = length;
  }

  /** Steps into an object, collection or array. */
  void enter() {
    if (++depth > KryoCodec.MAX_DEPTH) {
      throw new DecodeException("The bytes are nested more than " + KryoCodec.MAX_DEPTH + " deep");
    }
  }

  void leave() {
    depth--;
  }

  /**
   * Reads a number of elements. Each element of a value has a byte of its own, so all the sizes
   * together cannot exceed the input, however they are nested.
   */
  int readSize() {
    int size = readVarInt(true);
    if (size < 0 || size > unclaimedBytes) {
      throw new DecodeException("The bytes are too few for their declared " + size + " elements");
    }
    unclaimedBytes -= size;
    return size;
  }

  /** Reads an index into a table of this size. */
  int readIndex(int size) {
    int index = readVarInt(true);
    if (index < 0 || index >= size) {
      throw new DecodeException("The schema has no class or constant number " + index);
    }
    return index;
  }

  /** Reads what {@link ValueOutput#writeText} wrote. */
  String readText() {
    int length = readVarInt(true) - 1;
    if (length == -1) {
      return requireNonNull(readString(), "text");
    }
    String text = new String(buffer, position, validateArrayLength(length), ISO_8859_1);
    position += length;
    return text;
  }
}
