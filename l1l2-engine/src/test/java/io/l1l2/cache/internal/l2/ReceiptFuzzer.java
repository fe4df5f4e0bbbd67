package io.l1l2.cache.internal.l2;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

/** Fuzzes the reader of receipts, which come from clients. {@code scripts/fuzz} runs it. */
public final class ReceiptFuzzer {
  private static final int SHARDS = 16;
  private static final String VALID = "r1.3.16-0123456789abcdef.42.0123456789abcdef";

  private ReceiptFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    check(new String(input, UTF_8));
    if (input.length >= 2) {
      // The first two bytes choose the part of a valid receipt that the rest replaces.
      int from = Math.floorMod(input[0], VALID.length());
      String replacement = new String(input, 2, input.length - 2, UTF_8);
      check(new StringBuilder(VALID).replace(from, from + (input[1] & 7), replacement).toString());
    }
  }

  private static void check(String text) {
    Receipt receipt;
    try {
      receipt = Receipt.parse(text, SHARDS);
    } catch (IllegalArgumentException refused) {
      assertThat(refused).hasMessageContaining("not a receipt");
      return;
    }
    assertThat(receipt.shard()).isBetween(0, SHARDS - 1);
    if (receipt.position() != null) {
      Receipt again = Receipt.parse(Receipt.at(receipt.shard(), receipt.position()), SHARDS);
      assertThat(again.position()).isEqualTo(receipt.position());
    }
  }
}
