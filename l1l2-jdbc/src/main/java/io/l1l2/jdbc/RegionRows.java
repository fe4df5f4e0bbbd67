package io.l1l2.jdbc;

import static java.util.stream.Collectors.joining;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Objects;

/**
 * What regions keep in the outbox table, under namespaces that are no node's: a row for each region
 * (region format 1), and its inbox, with copies of the rows that other regions have taken.
 */
final class RegionRows {
  /** What those namespaces start with. An inbox's goes on with the region's id. */
  static final String RESERVED = "l1l2:region";

  private static final String REGISTRY = "'" + RESERVED + "s'";

  private static final String READ =
      "SELECT id, cache_key, source_version, $age FROM $table $whereWaiting AND namespace = "
          + REGISTRY
          + " AND format = 1 AND cache_name = $text";

  private static final String ADD =
      "INSERT INTO $table (id, namespace, cache_name, cache_key, source_version) $withId"
          + (" VALUES (?, " + REGISTRY + ", $text, ?, 1)");

  private static final String SET_TOKEN =
      "UPDATE $table $byId SET cache_key = ?, created_at = $now WHERE id = ? AND cache_key = ?";

  private static final String DOUBT =
      "UPDATE $table $byId SET source_version = source_version + 1 WHERE id = ?";

  private static final String SETTLE =
      "UPDATE $table $byId SET source_version = 0 WHERE id = ? AND source_version = ?";

  private static final String REMOVE = "DELETE FROM $table WHERE id = ?";

  private static final String COPY =
      """
      INSERT INTO $table (namespace, format, cache_name, cache_key, source_version, tag, created_at)
      SELECT concat('%s', region.id), taken.format, taken.cache_name, taken.cache_key,
        taken.source_version, taken.tag, taken.created_at
      FROM $table taken $byId, $table region $byId
      WHERE taken.id IN (%s) AND region.id IN (%s) AND region.cache_key <> ''
      """;

  private final Database database;
  private final OutboxTable table;

  RegionRows(Database database, OutboxTable table) {
    this.database = database;
    this.table = table;
  }

  OutboxTable inboxOf(long region) {
    return new OutboxTable(RESERVED + region, table.name());
  }

  List<Region> read() throws SQLException {
    return database.run(
        (dialect, session) ->
            dialect.run(session, READ, RegionRows::region, dialect.parameter(table.namespace())));
  }

  /** A new region starts in doubt. */
  void add(long region, String token) throws SQLException {
    var unused =
        database.run(
            (dialect, session) ->
                dialect.run(
                    session,
                    ADD,
                    row -> true,
                    region,
                    dialect.parameter(table.namespace()),
                    token));
  }

  /** Does nothing if the token has changed since it was read. */
  void renew(Region region, String token) throws SQLException {
    change(SET_TOKEN, token, region.id(), region.token());
  }

  /** Ends the copying of rows to the region, unless its token has changed since it was read. */
  void retire(Region region) throws SQLException {
    renew(region, "");
  }

  void doubt(long region) throws SQLException {
    change(DOUBT, region);
  }

  /** Does nothing if another doubt has come since the region was read. */
  void settle(Region region) throws SQLException {
    change(SETTLE, region.id(), region.doubts());
  }

  void remove(Region region) throws SQLException {
    change(REMOVE, region.id());
  }

  void copyToInboxes(Collection<Long> rows, Collection<Long> regions) throws SQLException {
    change(COPY.formatted(RESERVED, listOf(rows), listOf(regions)));
  }

  /** The ids of the first rows in a region's inbox. */
  List<Long> waitingFor(long region, int limit) throws SQLException {
    return database
        .run(inboxOf(region), (dialect, session) -> dialect.page(session, null, limit))
        .stream()
        .map(Waiting::id)
        .toList();
  }

  /** Returns how many of these rows of a region's inbox it could delete. */
  int discard(long region, List<Long> rows) throws SQLException {
    return database.run(inboxOf(region), (dialect, session) -> dialect.delete(session, rows));
  }

  private void change(String template, Object... parameters) throws SQLException {
    var unused =
        database.run((dialect, session) -> dialect.run(session, template, row -> true, parameters));
  }

  private static Region region(ResultSet row) throws SQLException {
    return new Region(
        row.getLong(1),
        Objects.toString(row.getString(2), ""),
        row.getLong(3),
        Duration.ofMillis(row.getLong(4)));
  }

  private static String listOf(Collection<Long> ids) {
    return ids.stream().map(String::valueOf).collect(joining(","));
  }
}
