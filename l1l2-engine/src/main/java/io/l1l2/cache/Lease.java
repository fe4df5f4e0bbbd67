package io.l1l2.cache;

import java.util.HexFormat;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The right to store one key's value, as the {@code grant} function in {@code entry.lua} gave it.
 *
 * @param grantedAt when the request was sent, on this node's clock
 * @param serverMillis when it was granted, on Redis's
 * @param nanosSinceInvalidation how long before that the entry may last have been invalidated
 * @param floor the lowest source version that may be stored, as {@link Wire#sortable} writes it
 */
record Lease(
    Address address,
    String field,
    String token,
    long grantedAt,
    long serverMillis,
    long nanosSinceInvalidation,
    String floor) {
  private static final int TOKEN_AT = 1 + Wire.TIME;
  private static final int INVALIDATED_AT = TOKEN_AT + Wire.TOKEN;
  private static final int FLOOR_AT = INVALIDATED_AT + Wire.TIME;

  /** The lease in a script's reply, or null if it granted none. */
  static @Nullable Lease in(byte[] reply, long sentAt, Address address, String field) {
    if (reply[0] != 'L') {
      return null;
    }
    long now = Wire.time(reply, 1);
    long sinceInvalidation = TimeUnit.MILLISECONDS.toNanos(now - Wire.time(reply, INVALIDATED_AT));
    String floor = Wire.text(reply, FLOOR_AT, reply.length - FLOOR_AT);
    return new Lease(
        address,
        field,
        Wire.text(reply, TOKEN_AT, Wire.TOKEN),
        sentAt,
        now,
        sinceInvalidation,
        floor);
  }

  /** The version token that the stored value will have. */
  long version() {
    return HexFormat.fromHexDigitsToLong(token);
  }

  boolean admits(OptionalLong sourceVersion) {
    return sourceVersion.isEmpty() || Wire.sortable(sourceVersion).compareTo(floor) >= 0;
  }
}
