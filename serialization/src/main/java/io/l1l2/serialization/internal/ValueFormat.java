package io.l1l2.serialization.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.esotericsoftware.kryo.util.Pool;
import io.l1l2.serialization.Codec;
import io.l1l2.serialization.DecodeException;
import io.l1l2.serialization.EncodeException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.zip.CRC32C;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.lz4.LZ4SafeDecompressor;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of a value: a codec's bytes in a versioned envelope, with a checksum, compression
 * and a size limit. Thread-safe.
 *
 * <pre>
 * version (1) | checksum (4) | 0 | bytes of the codec
 * version (1) | checksum (4) | 1 | their length (4) | LZ4 block of them
 * </pre>
 *
 * <p>The checksum is the CRC32C of all that follows it, XORed with 32 bits of the fingerprint's
 * hash, so that the bytes of another schema fail like damaged ones.
 */
public final class ValueFormat<V> {
  /** The default limit on a value's size before compression: 8 MiB. */
  public static final int DEFAULT_MAX_VALUE_BYTES = 8 << 20;

  /** Redis accepts no longer string by default. */
  static final int GREATEST_MAX_VALUE_BYTES = 512 << 20;

  static final int COMPRESSION_THRESHOLD = 16 << 10;

  private static final int SAMPLE = 16 << 10;
  private static final byte VERSION = 1;
  private static final byte PLAIN = 0;
  private static final byte LZ4 = 1;
  private static final int CHECKSUM_AT = 1;
  private static final int METHOD_AT = 5;
  private static final int PLAIN_HEADER = 6;
  private static final int LZ4_HEADER = 10;
  private static final int GREATEST_LZ4_RATIO = 255;
  private static final int IDLE_BUFFERS = 8;

  // The native and Unsafe implementations make JDK 24 and later print warnings.
  private static final LZ4SafeDecompressor DECOMPRESSOR =
      LZ4Factory.safeInstance().safeDecompressor();

  private static final LZ4Compressor COMPRESSOR = LZ4Factory.safeInstance().fastCompressor();

  private final Codec<V> codec;
  private final int maxValueBytes;
  private final String fingerprint;
  private final int checksumMask;
  private final Pool<ValueOutput> buffers;
  private final Immutability immutability = new Immutability();

  /**
   * Creates the format of a codec.
   *
   * @param maxValueBytes the most bytes that the codec may produce for a value, up to 512 MiB
   */
  public ValueFormat(Codec<V> codec, int maxValueBytes) {
    if (maxValueBytes < 1 || maxValueBytes > GREATEST_MAX_VALUE_BYTES) {
      throw new IllegalArgumentException(
          "maxValueBytes must be between 1 and " + GREATEST_MAX_VALUE_BYTES + ": " + maxValueBytes);
    }
    this.codec = codec;
    this.maxValueBytes = maxValueBytes;
    ByteBuffer hash =
        sha256(VERSION + ":" + requireNonNull(codec.fingerprint(), "the codec's fingerprint"));
    fingerprint = Long.toUnsignedString(hash.getLong(), Character.MAX_RADIX);
    checksumMask = hash.getInt();
    buffers =
        new Pool<>(/* threadSafe= */ true, /* softReferences= */ true, IDLE_BUFFERS) {
          @Override
          protected ValueOutput create() {
            return new ValueOutput(PLAIN_HEADER, maxValueBytes);
          }
        };
  }

  /** Judges this format's values. All who use the format share what it learns of their classes. */
  public Immutability immutability() {
    return immutability;
  }

  /** Returns up to 13 of {@code [0-9a-z]}: a hash of the codec's fingerprint and format version. */
  public String fingerprint() {
    return fingerprint;
  }

  /**
   * Returns the stored form of a value.
   *
   * @throws EncodeException if the value is too large or the codec fails in any way
   */
  public byte[] encode(V value) {
    ValueOutput out = buffers.obtain();
    try {
      requireNonNull(value, "value");
      if (codec instanceof StreamingCodec<V> streaming) {
        streaming.write(value, out);
      } else {
        out.writeBytes(codec.encode(value));
      }
      return seal(out);
    } catch (EncodeException e) {
      throw e;
    } catch (Throwable e) {
      throw new EncodeException("Cannot encode the value: " + e, e);
    } finally {
      buffers.free(out);
    }
  }

  /**
   * Returns the value stored in a range of {@code bytes}.
   *
   * @throws DecodeException if the bytes are damaged, foreign, too large or of another schema, or
   *     the codec fails in any way
   */
  public V decode(byte[] bytes, int offset, int length) {
    try {
      Objects.checkFromIndexSize(offset, length, bytes.length);
      return requireNonNull(open(bytes, offset, length, codec::decode), "the codec returned null");
    } catch (DecodeException e) {
      throw e;
    } catch (Throwable e) {
      throw new DecodeException("Cannot decode the value: " + e, e);
    }
  }

  /**
   * Returns a source of copies of a stored value that {@link #decode} has accepted. Each is decoded
   * anew, without the envelope's work.
   */
  public Supplier<V> copies(byte[] bytes, int offset, int length) {
    byte[] plain =
        open(
            bytes, offset, length, (all, from, size) -> Arrays.copyOfRange(all, from, from + size));
    // A user's codec may return a value that wraps the bytes it was given.
    return codec instanceof StreamingCodec
        ? () -> codec.decode(plain, 0, plain.length)
        : () -> codec.decode(plain.clone(), 0, plain.length);
  }

  /**
   * Returns a codec's own bytes, for a codec that is made of others. The library's codecs give up
   * once they pass the limit.
   */
  public static <V> byte[] encodeWithin(int maxValueBytes, Codec<V> codec, V value) {
    if (!(codec instanceof StreamingCodec<V> streaming)) {
      return codec.encode(value);
    }
    ValueOutput out = new ValueOutput(0, maxValueBytes);
    streaming.write(value, out);
    return out.toBytes();
  }

  /** Returns the size before compression of a stored value that {@link #decode} has accepted. */
  public static int plainSize(byte[] bytes, int offset, int length) {
    return bytes[offset + METHOD_AT] == PLAIN
        ? length - PLAIN_HEADER
        : ByteBuffer.wrap(bytes).getInt(offset + PLAIN_HEADER);
  }

  private interface Contents<T> {
    T read(byte[] bytes, int offset, int length);
  }

  private byte[] seal(ValueOutput out) {
    int size = out.position() - PLAIN_HEADER;
    byte[] stored = size < COMPRESSION_THRESHOLD ? null : compress(out, size);
    if (stored == null) {
      stored = out.toBytes();
      stored[METHOD_AT] = PLAIN;
    }
    ByteBuffer.wrap(stored).put(VERSION).putInt(checksum(stored, 0, stored.length));
    return stored;
  }

  /**
   * Returns null unless compression pays. Compressing takes several times as long as encoding, so a
   * large value is judged by a sample first.
   */
  private static byte @Nullable [] compress(ValueOutput out, int size) {
    byte[] packed = out.scratch(LZ4_HEADER + COMPRESSOR.maxCompressedLength(size));
    byte[] plain = out.getBuffer();
    if (size >= 2 * SAMPLE) {
      int middle = PLAIN_HEADER + (size - SAMPLE) / 2;
      if (!pays(SAMPLE, COMPRESSOR.compress(plain, middle, SAMPLE, packed, 0))) {
        return null;
      }
    }
    int packedSize = COMPRESSOR.compress(plain, PLAIN_HEADER, size, packed, LZ4_HEADER);
    if (!pays(size, packedSize)) {
      return null;
    }
    ByteBuffer.wrap(packed).put(METHOD_AT, LZ4).putInt(PLAIN_HEADER, size);
    return Arrays.copyOf(packed, LZ4_HEADER + packedSize);
  }

  /** Saving less than a third costs each reader about as much time as a gigabit link gains. */
  private static boolean pays(int size, int packedSize) {
    return packedSize <= size - size / 3;
  }

  private <T> T open(byte[] bytes, int offset, int length, Contents<T> contents) {
    if (length < PLAIN_HEADER) {
      throw new DecodeException(length + " bytes are too few for a stored value");
    }
    if (bytes[offset] != VERSION) {
      throw new DecodeException("Unknown format version " + bytes[offset]);
    }
    checkSize(length - PLAIN_HEADER);
    ByteBuffer header = ByteBuffer.wrap(bytes);
    if (header.getInt(offset + CHECKSUM_AT) != checksum(bytes, offset, length)) {
      throw new DecodeException("Wrong checksum: the bytes are damaged or of another schema");
    }
    byte method = bytes[offset + METHOD_AT];
    if (method == PLAIN) {
      return contents.read(bytes, offset + PLAIN_HEADER, length - PLAIN_HEADER);
    } else if (method != LZ4 || length <= LZ4_HEADER) {
      throw new DecodeException("Unknown or incomplete compression, method " + method);
    }
    int size = header.getInt(offset + PLAIN_HEADER);
    int packedSize = length - LZ4_HEADER;
    checkSize(Integer.toUnsignedLong(size));
    if (size / GREATEST_LZ4_RATIO <= packedSize) {
      byte[] plain = new byte[size];
      if (DECOMPRESSOR.decompress(bytes, offset + LZ4_HEADER, packedSize, plain, 0) == size) {
        return contents.read(plain, 0, size);
      }
    }
    throw new DecodeException("The compressed block does not hold its declared " + size + " bytes");
  }

  private void checkSize(long size) {
    if (size > maxValueBytes) {
      throw new DecodeException(
          "A stored value of " + size + " bytes exceeds maxValueBytes, " + maxValueBytes);
    }
  }

  int checksum(byte[] stored, int offset, int length) {
    CRC32C crc = new CRC32C();
    crc.update(stored, offset + METHOD_AT, length - METHOD_AT);
    return (int) crc.getValue() ^ checksumMask;
  }

  static ByteBuffer sha256(String text) {
    try {
      return ByteBuffer.wrap(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JDK has SHA-256", e);
    }
  }
}
