package io.l1l2.cache;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.concurrent.TimeUnit;

/**
 * The head of a value in Redis, as {@code read.lua} returns it. After the generations comes the
 * body: a kind byte, the lifetime in milliseconds (8 bytes), the load time in microseconds (4), and
 * the encoded value, which is empty for an absence.
 *
 * @param ageMillis at least the time since the value's load began
 * @param payloadAt where the encoded value starts in the reply
 */
record StoredValue(
    long version,
    long ageMillis,
    long lifetimeMillis,
    long loadNanos,
    boolean provisional,
    int payloadAt) {
  private static final int EXPIRY_AT = 1 + Wire.TIME;
  private static final int TOKEN_AT = EXPIRY_AT + Wire.TIME;
  private static final int META = 13;

  /** A value, then an absence, each settled and then provisional. */
  private static final String KINDS = "spaq";

  static byte[] body(Lifetime lifetime, byte[] payload) {
    return ByteBuffer.allocate(META + payload.length)
        .put((byte) KINDS.charAt((payload.length == 0 ? 2 : 0) + (lifetime.provisional() ? 1 : 0)))
        .putLong(millis(lifetime))
        .putInt((int) Math.min(lifetime.loadNanos() / 1000, Integer.MAX_VALUE))
        .put(payload)
        .array();
  }

  /** Rounded up, so that the loading node's L1 does not outlive L2. */
  static long millis(Lifetime lifetime) {
    return TimeUnit.NANOSECONDS.toMillis(lifetime.nanos() + 999_999);
  }

  /** The version token in a reply as it stands, whatever else is wrong with the value. */
  static byte[] rawToken(byte[] reply) {
    return Arrays.copyOfRange(reply, TOKEN_AT, TOKEN_AT + Wire.TOKEN);
  }

  /** Reads a "V" or "U" reply, or throws {@link IllegalArgumentException}. */
  static StoredValue parse(byte[] reply) {
    int metaAt = TOKEN_AT + Wire.TOKEN;
    while (metaAt < reply.length && reply[metaAt++] != ':') {
      // Skips the generation tokens.
    }
    if (metaAt + META > reply.length) {
      throw new IllegalArgumentException("The stored value is cut short");
    }
    ByteBuffer meta = ByteBuffer.wrap(reply).position(metaAt);
    int kind = KINDS.indexOf(meta.get());
    long lifetime = meta.getLong();
    int loadMicros = meta.getInt();
    if (kind < 0
        || (reply[0] == 'V' && (kind >= 2) == meta.hasRemaining())
        || lifetime <= 0
        || lifetime > Settings.LONGEST.toMillis()
        || loadMicros < 0) {
      throw new IllegalArgumentException("The stored value has a malformed head");
    }
    // Redis's time is rounded down, so up to a millisecond less may be left.
    long left = Wire.time(reply, EXPIRY_AT) - Wire.time(reply, 1) - 1;
    return new StoredValue(
        HexFormat.fromHexDigitsToLong(Wire.text(reply, TOKEN_AT, Wire.TOKEN)),
        lifetime - Math.max(0, Math.min(left, lifetime)),
        lifetime,
        loadMicros * 1000L,
        kind % 2 == 1,
        metaAt + META);
  }
}
