package io.l1l2.bus;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A message with a value that a script has just stored, for the nodes that wait for it. */
@SuppressWarnings("ArrayRecordComponent") // Handed on once, and never compared.
record Offer(String subject, byte[] value) {
  private static final byte[] PREFIX = "~e::1 ".getBytes(UTF_8);

  /** Null for any other message. */
  static @Nullable Offer parse(byte[] message) {
    int start = PREFIX.length;
    if (message.length < start || !Arrays.equals(message, 0, start, PREFIX, 0, start)) {
      return null;
    }
    for (int end = start; end < message.length; end++) {
      if (message[end] == '\n') {
        return new Offer(
            new String(message, start, end - start, UTF_8),
            Arrays.copyOfRange(message, end + 1, message.length));
      }
    }
    return null;
  }
}
