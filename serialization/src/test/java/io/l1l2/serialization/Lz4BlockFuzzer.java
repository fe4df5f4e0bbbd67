package io.l1l2.serialization;

/** Fuzzes the compressor against lz4-java's decompressor. {@code scripts/fuzz} runs it. */
public final class Lz4BlockFuzzer {
  private Lz4BlockFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    if (input.length > 0) {
      Lz4BlockTest.roundTrip(input, input.length / 8);
    }
  }
}
