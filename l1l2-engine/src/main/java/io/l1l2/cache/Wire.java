package io.l1l2.cache;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.OptionalLong;

/** The fixed-width fields that the scripts read and write. */
final class Wire {
  /** Decimal digits of a time or duration in milliseconds. */
  static final int TIME = 13;

  /** Hexadecimal digits of a token. */
  static final int TOKEN = 16;

  private static final int VERSION = 20;

  private Wire() {}

  static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  static byte[] bytes(long number) {
    return bytes(Long.toString(number));
  }

  static String text(byte[] bytes, int offset, int length) {
    return new String(bytes, offset, length, ISO_8859_1);
  }

  static String time(long millis) {
    return padded(Long.toString(millis), TIME);
  }

  /** Reads a time, or throws {@link IllegalArgumentException}. */
  static long time(byte[] bytes, int offset) {
    long millis = 0;
    for (int i = offset; i < offset + TIME; i++) {
      if (bytes[i] < '0' || bytes[i] > '9') {
        throw new IllegalArgumentException("A time has a character that is no digit");
      }
      millis = millis * 10 + (bytes[i] - '0');
    }
    return millis;
  }

  static String token(long token) {
    return HexFormat.of().toHexDigits(token);
  }

  /** A source version as text that sorts as the numbers do, since Lua's numbers stop at 2^53. */
  static String sortable(OptionalLong version) {
    return version.isEmpty()
        ? ""
        : padded(Long.toUnsignedString(version.getAsLong() - Long.MIN_VALUE), VERSION);
  }

  private static String padded(String digits, int width) {
    return "0".repeat(width - digits.length()) + digits;
  }
}
