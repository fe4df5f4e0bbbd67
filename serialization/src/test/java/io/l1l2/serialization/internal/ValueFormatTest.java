package io.l1l2.serialization.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.l1l2.serialization.Codec;
import io.l1l2.serialization.DecodeException;
import io.l1l2.serialization.EncodeException;
import io.l1l2.serialization.JacksonCodec;
import io.l1l2.serialization.TypeRef;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

class ValueFormatTest {
  /** Stores bytes as they are, after running a fault. */
  record RawCodec(Runnable fault) implements Codec<byte[]> {
    @Override
    public String fingerprint() {
      return "raw";
    }

    @Override
    public byte[] encode(byte[] value) {
      fault.run();
      return value;
    }

    @Override
    public byte[] decode(byte[] bytes, int offset, int length) {
      fault.run();
      return Arrays.copyOfRange(bytes, offset, offset + length);
    }
  }

  private static final Codec<byte[]> RAW = new RawCodec(() -> {});
  private static final int THRESHOLD = ValueFormat.COMPRESSION_THRESHOLD;

  private final ValueFormat<byte[]> format = Formats.of(RAW);
  private final Random random = new Random(1);

  @Test
  void anyBytesRoundTripFromAnyOffset() {
    for (int i = 0; i < 300; i++) {
      byte[] value =
          bytes(
              i < 3 ? THRESHOLD - 1 + i : random.nextInt(1 << random.nextInt(18)),
              1 + random.nextInt(256));
      byte[] stored = format.encode(value);
      int offset = random.nextInt(9);
      byte[] padded = bytes(offset + stored.length + random.nextInt(9), 256);
      System.arraycopy(stored, 0, padded, offset, stored.length);
      assertThat(format.decode(padded, offset, stored.length)).isEqualTo(value);
      assertThat(stored.length).isLessThanOrEqualTo(value.length + 6);
    }
  }

  @Test
  void compressesFromTheThresholdWhereThatPays() {
    assertThat(format.encode(new byte[THRESHOLD - 1])).hasSize(THRESHOLD + 5);
    assertThat(format.encode(new byte[THRESHOLD]).length).isLessThan(THRESHOLD / 100);
    assertThat(format.encode(bytes(THRESHOLD, 256))).hasSize(THRESHOLD + 6);
  }

  @Test
  void aValueThatWouldShrinkOnlyAQuarterStaysPlain() {
    byte[] value = bytes(THRESHOLD, 256);
    Arrays.fill(value, 0, THRESHOLD / 4, (byte) 0);
    assertThat(format.encode(value)).hasSize(THRESHOLD + 6);
  }

  @Test
  void aLargeValueIsJudgedByItsMiddleFirst() {
    byte[] value = new byte[10 * THRESHOLD];
    assertThat(format.encode(value).length).isLessThan(THRESHOLD);
    System.arraycopy(bytes(2 * THRESHOLD, 256), 0, value, 4 * THRESHOLD, 2 * THRESHOLD);
    assertThat(format.encode(value)).hasSize(value.length + 6);
  }

  @Test
  void everyFlippedBitAndTruncationIsDetected() {
    for (byte[] stored :
        List.of(format.encode(bytes(20, 256)), format.encode(new byte[THRESHOLD]))) {
      for (int bit = 0; bit < stored.length * 8; bit++) {
        byte[] damaged = stored.clone();
        damaged[bit / 8] ^= (byte) (1 << bit % 8);
        assertUnreadable(format, damaged, "");
        assertUnreadable(format, Arrays.copyOf(stored, bit / 8), "");
      }
    }
  }

  @Test
  void sizeLimitIsExactAndCountsBytesBeforeCompression() {
    ValueFormat<byte[]> limited = new ValueFormat<>(RAW, 100_000);
    assertThat(Formats.decode(limited, limited.encode(new byte[100_000]))).hasSize(100_000);
    assertThatThrownBy(() -> limited.encode(new byte[100_001]))
        .isInstanceOf(EncodeException.class)
        .hasMessageContaining("maxValueBytes, 100000");
    assertUnreadable(limited, format.encode(new byte[100_001]), "maxValueBytes, 100000");
    assertUnreadable(limited, format.encode(bytes(100_001, 256)), "maxValueBytes, 100000");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new ValueFormat<>(RAW, 0))
        .withMessageEndingWith(": 0");
  }

  @Test
  void vastValueIsAbandonedAtTheLimit() {
    TypeRef<List<List<String>>> type = new TypeRef<>() {};
    List<List<String>> vast = Collections.nCopies(1_000_000, Collections.nCopies(1_000_000, "x"));
    for (Codec<List<List<String>>> codec :
        List.of(
            KryoCodec.<List<List<String>>>of(type.type(), List.of()),
            JacksonCodec.of(new JsonMapper(), type))) {
      assertThatThrownBy(() -> new ValueFormat<>(codec, 50_000).encode(vast))
          .isInstanceOf(EncodeException.class)
          .hasMessageContaining("maxValueBytes");
    }
  }

  @Test
  void dishonestHeadersAreRefused() {
    assertUnreadable(
        format,
        Formats.withChecksum(format, new byte[] {1, -1, -1, -1, -1, 0}),
        "exceeds maxValueBytes");
    assertUnreadable(
        format,
        Formats.withChecksum(format, new byte[] {1, 0, 64, 0, 0, 0}),
        "does not hold its declared");
    assertUnreadable(
        format,
        Formats.withChecksum(format, new byte[] {1, 0, 0, 0, 2, 16, 7}),
        "does not hold its declared");
    assertUnreadable(
        format, Formats.withChecksum(format, new byte[] {2, 0, 0, 0, 0, 0}), "method 2");
    assertUnreadable(format, "{\"json\":1}".getBytes(UTF_8), "Unknown format version");
  }

  @Test
  void anyFailureOfTheCodecIsWrapped() {
    for (Error error :
        List.of(new StackOverflowError(), new OutOfMemoryError("Requested array size"))) {
      ValueFormat<byte[]> failing =
          Formats.of(
              new RawCodec(
                  () -> {
                    throw error;
                  }));
      assertThatThrownBy(() -> failing.encode(new byte[1]))
          .isInstanceOf(EncodeException.class)
          .hasCauseReference(error);
      assertUnreadable(failing, format.encode(new byte[1]), error.toString());
    }
  }

  @Test
  void threadsDoNotShareBuffers() throws Exception {
    List<Callable<Void>> tasks = new ArrayList<>();
    for (int thread = 0; thread < 16; thread++) {
      byte[] value = bytes(2000 * thread, 4);
      tasks.add(
          () -> {
            for (int i = 0; i < 100; i++) {
              assertThat(Arrays.equals(Formats.decode(format, format.encode(value)), value))
                  .isTrue();
            }
            return null;
          });
    }
    ExecutorService threads = Executors.newFixedThreadPool(tasks.size());
    try {
      for (Future<Void> result : threads.invokeAll(tasks)) {
        result.get();
      }
    } finally {
      threads.shutdownNow();
    }
  }

  private static void assertUnreadable(ValueFormat<?> format, byte[] bytes, String message) {
    assertThatThrownBy(() -> Formats.decode(format, bytes))
        .isInstanceOf(DecodeException.class)
        .hasMessageContaining(message);
  }

  private byte[] bytes(int length, int distinct) {
    byte[] bytes = new byte[length];
    for (int i = 0; i < length; i++) {
      bytes[i] = (byte) random.nextInt(distinct);
    }
    return bytes;
  }
}
