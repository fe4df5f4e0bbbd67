package io.l1l2.jdbc;

import java.time.Duration;

/**
 * A Redis, or a namespace in one, whose relays need every row. This is its own row in the table.
 *
 * @param id the row's id, which is negative
 * @param token what only the region's Redis knows; empty once the region is retired
 * @param doubts if not zero, the region may have missed rows, and must drop what it has cached
 * @param silence the time since the token last changed
 */
record Region(long id, String token, long doubts, Duration silence) {
  boolean isLive() {
    return !token.isEmpty();
  }
}
