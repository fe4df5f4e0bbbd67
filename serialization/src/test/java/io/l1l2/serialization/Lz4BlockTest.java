package io.l1l2.serialization;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import net.jpountz.lz4.LZ4Factory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class Lz4BlockTest {
  /** Compresses into exactly the promised room, and has lz4-java read the block back. */
  static int roundTrip(byte[] bytes, int start) {
    int size = bytes.length - start;
    byte[] block = new byte[Lz4Block.bound(size)];
    int end = Lz4Block.compress(bytes, start, bytes.length, block, 0);
    byte[] plain = LZ4Factory.safeInstance().safeDecompressor().decompress(block, 0, end, size);
    assertThat(Arrays.mismatch(plain, 0, plain.length, bytes, start, bytes.length))
        .as("first difference in %d bytes", size)
        .isEqualTo(-1);
    return end;
  }

  @Test
  void runsAndNoiseOfEveryShortLength() {
    for (int length = 1; length < 600; length++) {
      byte[] bytes = new byte[6 + length];
      assertThat(roundTrip(bytes, 6)).isLessThan(30);
      new Random(length).nextBytes(bytes);
      roundTrip(bytes, 6);
    }
  }

  @Test
  void repeatsAtAnyDistance() {
    for (int seed = 0; seed < 400; seed++) {
      Random random = new Random(seed);
      byte[] bytes = new byte[8 + random.nextInt(1 << random.nextInt(8, 19))];
      random.nextBytes(bytes);
      for (int i = 1; i < bytes.length; i += random.nextInt(1 << random.nextInt(10))) {
        int distance =
            Math.min(
                i,
                random.nextInt(8) == 0 ? random.nextInt(65_534, 65_538) : 1 + random.nextInt(300));
        for (int end = Math.min(bytes.length, i + random.nextInt(600)); i < end; i++) {
          bytes[i] = bytes[i - distance];
        }
      }
      roundTrip(bytes, random.nextInt(7));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {65_534, 65_535, 65_536, 65_537})
  void repeatAtTheEdgeOfTheWindow(int distance) {
    byte[] bytes = new byte[distance + 100];
    byte[] phrase = "a phrase that is seen twice".getBytes(UTF_8);
    System.arraycopy(phrase, 0, bytes, 1, phrase.length);
    System.arraycopy(phrase, 0, bytes, 1 + distance, phrase.length);
    assertThat(roundTrip(bytes, 0)).isLessThan(distance / 100);
  }
}
