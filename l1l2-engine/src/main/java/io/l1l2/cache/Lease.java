package io.l1l2.cache;

import io.l1l2.bus.Reply;
import java.util.HexFormat;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The right to store one key's value, as the {@code grant} function in {@code entry.lua} gave it.
 *
 * @param name the name of the lease among the key's claims
 * @param generations the tokens of the generations that it was granted under, and ":"
 * @param grantedAt when the request was sent, on this node's clock
 * @param serverMillis when it was granted, on Redis's
 * @param nanosSinceInvalidation how long before that the entry may last have been invalidated
 * @param floor the lowest source version that may be stored, as {@link Wire#sortable} writes it
 */
record Lease(
    Address address,
    String name,
    String token,
    String generations,
    long grantedAt,
    long serverMillis,
    long nanosSinceInvalidation,
    String floor) {
  private static final int TOKEN_AT = 1 + Wire.TIME;
  private static final int GENERATIONS_AT = TOKEN_AT + Wire.TOKEN;

  /** The lease in a script's reply, or null if it granted none. */
  static @Nullable Lease in(Reply reply, Address address, String name) {
    return in(reply.body(), reply.sentAt(), reply.serverMillis(), address, name);
  }

  static @Nullable Lease in(
      byte[] body, long sentAt, long serverMillis, Address address, String name) {
    if (body[0] != 'L') {
      return null;
    }
    int floorAt = GENERATIONS_AT + address.generations().keys().size() * Wire.TOKEN + 1;
    long invalidatedAt = Wire.decimal(body, 1, TOKEN_AT);
    return new Lease(
        address,
        name,
        Wire.text(body, TOKEN_AT, Wire.TOKEN),
        Wire.text(body, GENERATIONS_AT, floorAt - GENERATIONS_AT),
        sentAt,
        serverMillis,
        TimeUnit.MILLISECONDS.toNanos(serverMillis - invalidatedAt),
        Wire.text(body, floorAt, body.length - floorAt));
  }

  /** The version token that the stored value will have. */
  long version() {
    return HexFormat.fromHexDigitsToLong(token);
  }

  boolean admits(OptionalLong sourceVersion) {
    return sourceVersion.isEmpty() || Wire.sortable(sourceVersion).compareTo(floor) >= 0;
  }
}
