package io.l1l2.cache.internal.l2;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.l1l2.bus.Reply;
import io.l1l2.cache.internal.model.Address;
import org.jspecify.annotations.Nullable;

/** Reads the scripts' replies, each of which starts with a letter that tells its kind. */
final class Replies {
  private static final int SETBACK_AT = 1 + Wire.TOKEN;
  private static final int TOKEN_AT = 1 + Wire.TIME;
  private static final int GENERATIONS_AT = TOKEN_AT + Wire.TOKEN;

  private Replies() {}

  /** Of {@code read.lua}: the caller already has this version of the value. */
  static boolean isUnchanged(Reply reply) {
    return reply.body()[0] == 'U';
  }

  /** Of {@code read.lua}: somebody else has the lease. */
  static boolean isBusy(Reply reply) {
    return reply.body()[0] == 'B';
  }

  /** Of a busy reply: the lease's token, which its value will have too. */
  static String awaitedToken(Reply reply) {
    return Wire.text(reply.body(), 1, Wire.TOKEN);
  }

  /** Of a busy reply: what names the last lease that ended with nothing stored, or empty. */
  static String setback(Reply reply) {
    return Wire.text(reply.body(), SETBACK_AT, reply.body().length - SETBACK_AT);
  }

  /** Of a busy reply: that lease's load failed. */
  static boolean hasFailed(Reply reply) {
    return setback(reply).endsWith(LeaseEnd.FAILED.code);
  }

  /** Of {@code read.lua}: the size of an entry that the reply had no room for, or else zero. */
  static int withheldBytes(Reply reply) {
    byte[] body = reply.body();
    return body[0] == 'H' ? (int) Wire.decimal(body, 1, body.length) : 0;
  }

  /** Of {@code fill.lua}: the value was stored. */
  static boolean isFilled(Reply reply) {
    return reply.body()[0] == '+';
  }

  /** Of {@code check.lua}: the entry still has that value. */
  static boolean stillCounts(Reply reply) {
    return reply.isVouchedFor() && reply.body()[0] == '+';
  }

  /** Of {@code put.lua}: where the value was stored, or null if it was not. */
  static @Nullable StoredAt storedAt(Reply reply) {
    return reply.body()[0] == 'S' ? StoredAt.of(Wire.token(reply.body(), 1), reply) : null;
  }

  /** Of any script: the lease or fence that it granted under this name, or null. */
  static @Nullable LeaseTerms lease(Reply reply, Address address, String name) {
    return lease(reply.body(), reply.sentAt(), reply.serverMillis(), address, name);
  }

  static @Nullable LeaseTerms lease(
      byte[] body, long sentAt, long serverMillis, Address address, String name) {
    if (body[0] != 'L') {
      return null;
    }
    int floorAt = GENERATIONS_AT + address.generations().keys().size() * Wire.TOKEN + 1;
    long invalidatedAt = Wire.decimal(body, 1, TOKEN_AT);
    return new LeaseTerms(
        address,
        name,
        Wire.text(body, TOKEN_AT, Wire.TOKEN),
        Wire.text(body, GENERATIONS_AT, floorAt - GENERATIONS_AT),
        sentAt,
        serverMillis,
        MILLISECONDS.toNanos(serverMillis - invalidatedAt),
        Wire.text(body, floorAt, body.length - floorAt));
  }
}
