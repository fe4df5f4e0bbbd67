package io.l1l2.jdbc;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/**
 * The statements on one namespace's rows. There is no cursor over ids, so a row is found whenever
 * its transaction commits. A claim is a time in the row, not a lock, so it lapses whatever becomes
 * of the relay. No statement waits for a row lock.
 */
final class OutboxTable {
  /** Texts are cut well past every limit, so that a vast one is refused without being fetched. */
  private static final String CLAIM =
      """
      UPDATE $table SET claimed_until = statement_timestamp() + ? * interval '1 millisecond'
      WHERE id = ANY (ARRAY(
        SELECT id FROM $table
        WHERE namespace = ? AND error IS NULL AND claimed_until <= statement_timestamp()
        ORDER BY claimed_until, id LIMIT ? FOR UPDATE SKIP LOCKED))
      RETURNING id, format, left(cache_name, 4096), left(cache_key, 4096), source_version,
        left(tag, 4096)
      """;

  private static final String INSERT =
      """
      INSERT INTO $table (namespace, format, cache_name, cache_key, source_version, tag)
      VALUES (?, ?, ?, ?, ?, ?)
      """;

  private static final String DELETE =
      """
      DELETE FROM $table
      WHERE id = ANY (ARRAY(SELECT id FROM $table WHERE id = ANY (?) FOR UPDATE SKIP LOCKED))
      """;

  private static final String SET_ASIDE =
      """
      UPDATE $table SET error = (?::text[])[array_position(?, id)]
      WHERE id = ANY (ARRAY(
        SELECT id FROM $table WHERE id = ANY (?) AND error IS NULL FOR UPDATE SKIP LOCKED))
      """;

  private static final String OLDEST =
      """
      SELECT extract(epoch FROM statement_timestamp()
        - least(statement_timestamp(), greatest(created_at, 'epoch'))) * 1000
      FROM $table WHERE namespace = ? AND error IS NULL ORDER BY id LIMIT 1
      """;

  final String namespace;
  final TableName name;

  OutboxTable(String namespace, TableName name) {
    this.namespace = namespace;
    this.name = name;
  }

  void insert(Connection transaction, List<Row> rows) throws SQLException {
    try (PreparedStatement insert = transaction.prepareStatement(sql(INSERT))) {
      for (Row row : rows) {
        insert.setString(1, namespace);
        insert.setInt(2, row.format());
        insert.setString(3, row.cache());
        insert.setString(4, row.key());
        insert.setObject(5, row.version(), Types.BIGINT);
        insert.setString(6, row.tag());
        insert.addBatch();
      }
      insert.executeBatch();
    }
  }

  /** Keeps other relays off some rows for a while: new rows first, then the longest lapsed. */
  List<Row> claim(Database database, int limit, Duration time) throws SQLException {
    return database.run(
        sql(CLAIM),
        claim -> {
          claim.setLong(1, time.toMillis());
          claim.setString(2, namespace);
          claim.setInt(3, limit);
          List<Row> rows = new ArrayList<>();
          try (ResultSet row = claim.executeQuery()) {
            while (row.next()) {
              rows.add(
                  new Row(
                      row.getLong(1),
                      row.getInt(2),
                      row.getString(3),
                      row.getString(4),
                      row.getObject(5, Long.class),
                      row.getString(6)));
            }
          }
          return rows;
        });
  }

  /** Returns how many of the rows were still there. */
  int delete(Database database, Collection<Long> ids) throws SQLException {
    return database.run(
        sql(DELETE),
        delete -> {
          delete.setArray(1, delete.getConnection().createArrayOf("bigint", ids.toArray()));
          return delete.executeUpdate();
        });
  }

  /** Records why each row is malformed, which ends its delivery. Returns how many it marked. */
  int setAside(Database database, Map<Long, String> errors) throws SQLException {
    return database.run(
        sql(SET_ASIDE),
        update -> {
          Connection connection = update.getConnection();
          var ids = connection.createArrayOf("bigint", errors.keySet().toArray());
          update.setArray(1, connection.createArrayOf("text", errors.values().toArray()));
          update.setArray(2, ids);
          update.setArray(3, ids);
          return update.executeUpdate();
        });
  }

  /** The age of the first row that waits, by the database's clock, or zero. */
  Duration oldestAge(Database database) throws SQLException {
    return database.run(
        sql(OLDEST),
        query -> {
          query.setString(1, namespace);
          try (ResultSet age = query.executeQuery()) {
            return Duration.ofMillis(age.next() ? (long) age.getDouble(1) : 0);
          }
        });
  }

  @Override
  public String toString() {
    return "outbox " + name.text() + " of namespace '" + namespace + "'";
  }

  private String sql(String template) {
    return template.replace("$table", name.sql());
  }
}
