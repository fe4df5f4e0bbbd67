package io.l1l2.jdbc;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The statements on one namespace's rows, in one database's SQL. None that delivers waits for a row
 * lock, keeps a lock after it returns, or depends on the connection's isolation level.
 */
interface Dialect {
  /**
   * The dialect of the connection's database.
   *
   * @throws IllegalArgumentException if there is none
   */
  static Dialect of(Connection connection, OutboxTable table) throws SQLException {
    DatabaseMetaData database = connection.getMetaData();
    String product = database.getDatabaseProductName();
    if (product.equals("PostgreSQL")) {
      return new Postgres(table);
    }
    String version = database.getDatabaseProductVersion();
    if (MySql.supports(product, version)) {
      return new MySql(table);
    }
    throw new IllegalArgumentException(
        "The outbox needs PostgreSQL, MySQL 8.0.17 or later, or MariaDB 10.6 or later, but the"
            + " database is %s %s".formatted(product, version));
  }

  /** What creates the table, unless it exists. */
  String ddl();

  /** Adds rows in the application's transaction. */
  void insert(Connection transaction, List<Row> rows) throws SQLException;

  /** Of the rows above an id that were never claimed, those with the highest ids. */
  List<Waiting> newest(Session session, long aboveId, int limit) throws SQLException;

  /** The next rows in the order of the index: those never claimed by id, then by claim. */
  List<Waiting> page(Session session, @Nullable Waiting after, int limit) throws SQLException;

  /** Keeps other relays off those of the rows that are still due, and returns them. */
  List<Row> claim(Session session, Collection<Long> ids, Duration time) throws SQLException;

  /** Returns how many of the rows were still there. */
  int delete(Session session, Collection<Long> ids) throws SQLException;

  /** Records why each row is malformed, which ends its delivery. Returns how many it marked. */
  int setAside(Session session, Map<Long, String> errors) throws SQLException;

  /**
   * Runs a statement that is the same on every database, but for these words.
   *
   * <ul>
   *   <li>{@code $table}, and after it {@code $byId} if its rows are to be found by their ids
   *   <li>{@code $whereWaiting}: begins a search by namespace
   *   <li>{@code $withId}: lets an INSERT choose the id
   *   <li>{@code $now}, and {@code $age}: the milliseconds since {@code created_at}
   *   <li>{@code $text}: a {@link #parameter}
   * </ul>
   */
  <T> List<T> run(Session session, String template, Session.Reader<T> reader, Object... parameters)
      throws SQLException;

  /** How to pass a text that may be more than ASCII. */
  String parameter(String text);
}
