package io.l1l2.jdbc;

import java.time.Duration;

/**
 * The state of one relay.
 *
 * @param lag the age of the oldest row that waited when the relay last looked, plus the time since
 *     then. It grows while the database or Redis is down
 * @param delivered rows that this relay deleted after Redis had acknowledged them
 * @param malformed rows that this relay set aside with an error
 * @param failures rounds that the database or Redis cut short
 */
public record OutboxStats(Duration lag, long delivered, long malformed, long failures) {}
