package io.l1l2.cache;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.OptionalLong;

/** Fuzzes the readers of stored values and leases. {@code scripts/fuzz} runs it. */
public final class ReplyFuzzer {
  private static final String NOW = "1800000000000";
  private static final String TOKEN = "0123456789abcdef";
  private static final Address ADDRESS = new Address(0, List.of(), List.of(), new int[0]);

  private ReplyFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    String text = new String(input, ISO_8859_1);
    storedValue("V" + NOW + text);
    storedValue("V" + NOW + "1800000060000" + TOKEN + ":" + text);
    // The script writes a lease's fixed fields itself, and copies the floor from Redis.
    lease("L" + NOW + TOKEN + NOW, text);
    if (text.length() >= 42) {
      lease("L" + text.substring(0, 42), text.substring(42));
    }
  }

  private static void storedValue(String reply) {
    StoredValue value;
    try {
      value = StoredValue.parse(reply.getBytes(ISO_8859_1));
    } catch (IllegalArgumentException refused) {
      return;
    }
    assertThat(value.lifetimeMillis()).isBetween(1L, Settings.LONGEST.toMillis());
    assertThat(value.ageMillis()).isBetween(0L, value.lifetimeMillis());
    assertThat(value.loadNanos()).isNotNegative();
    assertThat(value.payloadAt()).isLessThanOrEqualTo(reply.length());
    assertThat(reply.substring(27, 43)).isEqualToIgnoringCase(Wire.token(value.version()));
  }

  private static void lease(String head, String floor) {
    Lease lease;
    try {
      lease = Lease.in((head + floor).getBytes(ISO_8859_1), 0, ADDRESS, "l");
    } catch (IllegalArgumentException refused) {
      assertThat(head).doesNotMatch("(?s)L\\d{13}.{16}\\d{13}");
      return;
    }
    assertThat(head).startsWith("L" + Wire.time(lease.serverMillis()) + lease.token());
    assertThat(lease.floor()).isEqualTo(floor);
    assertThat(lease.admits(OptionalLong.empty())).isTrue();
  }
}
