package io.l1l2.jdbc;

import java.sql.Array;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The outbox's statements on PostgreSQL.
 *
 * <p>An outbox is empty one moment and huge the next, so its statistics are always wrong. Each
 * statement is therefore written so that only one index can serve it, and runs with every other
 * kind of plan switched off.
 */
final class Postgres implements Dialect {
  /**
   * The settings end with the transaction. Its commit is sent together with the statement, so a
   * relay that freezes holds no lock.
   */
  private static final String TRANSACTION =
      """
      BEGIN ISOLATION LEVEL READ COMMITTED;
      SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off;
      SET LOCAL enable_sort = off; SET LOCAL enable_indexscan = on; SET LOCAL jit = off;
      %s;
      COMMIT""";

  private static final String INSERT =
      """
      INSERT INTO $table (namespace, format, cache_name, cache_key, source_version, tag)
      VALUES (?, ?, ?, ?, ?, ?)
      """;

  private static final String WAITING =
      """
      SELECT id, claimed_until::text AS until, claimed_until <= now(),
        (extract(epoch FROM least(now(), greatest(created_at, 'epoch'))) * 1000)::bigint,
        (extract(epoch FROM now()) * 1000)::bigint
      FROM $table WHERE error IS NULL AND
      """;

  /** With a plain "namespace = ?", the primary key could give this order too. */
  private static final String NEWEST =
      WAITING
          + """
          namespace = ANY (ARRAY[?::text]) AND claimed_until = '-infinity' AND id > ?
          ORDER BY namespace DESC, id DESC LIMIT ?
          """;

  private static final String PAGE =
      WAITING
          + """
          namespace = ? AND (claimed_until, id) > (?::timestamptz, ?)
          ORDER BY claimed_until, id LIMIT ?
          """;

  /** With a plain "error IS NULL", the partial index could serve this too, read from end to end. */
  private static final String UNLOCKED =
      """
      id = ANY (ARRAY(
        SELECT id FROM $table WHERE id = ANY (?) AND namespace = ? AND num_nulls(error) = 1 %s
        FOR UPDATE SKIP LOCKED))
      """;

  /** Texts are cut well past every limit, so that a vast one is refused without being fetched. */
  private static final String CLAIM =
      "UPDATE $table SET claimed_until = clock_timestamp() + ? * interval '1 millisecond' WHERE "
          + UNLOCKED.formatted("AND claimed_until <= now()")
          + """
          RETURNING id, format, left(cache_name, 4096), left(cache_key, 4096), source_version,
            left(tag, 4096)
          """;

  private static final String DELETE =
      "DELETE FROM $table WHERE " + UNLOCKED.formatted("") + "RETURNING id";

  private static final String SET_ASIDE =
      "UPDATE $table SET error = (?::text[])[array_position(?, id)] WHERE "
          + UNLOCKED.formatted("")
          + "RETURNING id";

  private final OutboxTable table;

  Postgres(OutboxTable table) {
    this.table = table;
  }

  @Override
  public String ddl() {
    return table.name().ddl("outbox-postgresql.sql", Postgres::quoted);
  }

  @Override
  public void insert(Connection transaction, List<Row> rows) throws SQLException {
    Row.insert(transaction, sql(INSERT), table.namespace(), rows, text -> text);
  }

  @Override
  public List<Waiting> newest(Session session, long aboveId, int limit) throws SQLException {
    return run(session, NEWEST, Waiting::read, table.namespace(), aboveId, limit);
  }

  @Override
  public List<Waiting> page(Session session, @Nullable Waiting after, int limit)
      throws SQLException {
    String until = after == null ? "-infinity" : after.claimedUntil();
    long id = after == null ? Long.MIN_VALUE : after.id();
    return run(session, PAGE, Waiting::read, table.namespace(), until, id, limit);
  }

  @Override
  public List<Row> claim(Session session, Collection<Long> ids, Duration time) throws SQLException {
    return run(
        session,
        CLAIM,
        row -> Row.read(row, ResultSet::getString),
        time.toMillis(),
        array(session, ids),
        table.namespace());
  }

  @Override
  public int delete(Session session, Collection<Long> ids) throws SQLException {
    return count(session, DELETE, array(session, ids), table.namespace());
  }

  @Override
  public int setAside(Session session, Map<Long, String> errors) throws SQLException {
    Array texts = session.connection().createArrayOf("text", errors.values().toArray());
    Array ids = array(session, errors.keySet());
    return count(session, SET_ASIDE, texts, ids, ids, table.namespace());
  }

  private int count(Session session, String statement, Object... parameters) throws SQLException {
    return run(session, statement, row -> row.getLong(1), parameters).size();
  }

  @Override
  public String parameter(String text) {
    return text;
  }

  @Override
  public <T> List<T> run(
      Session session, String statement, Session.Reader<T> reader, Object... parameters)
      throws SQLException {
    try {
      return session.query(TRANSACTION.formatted(sql(statement)), reader, parameters);
    } catch (Throwable failure) {
      try { // The pool does not know of the transaction, and would lend it to the next borrower.
        session.update("ROLLBACK");
      } catch (SQLException e) {
        failure.addSuppressed(e);
      }
      throw failure;
    }
  }

  private static Array array(Session session, Collection<Long> ids) throws SQLException {
    return session.connection().createArrayOf("bigint", ids.toArray());
  }

  /** The name that PostgreSQL would read without quotes. With them, a reserved word works too. */
  private static String quoted(String name) {
    return '"' + name.toLowerCase(Locale.ROOT).replace(".", "\".\"") + '"';
  }

  private String sql(String template) {
    return template
        .replace("$table", quoted(table.name().text()))
        .replace("$byId", "")
        .replace("$whereWaiting", "WHERE error IS NULL")
        .replace("$withId", "OVERRIDING SYSTEM VALUE")
        .replace("$now", "now()")
        .replace("$age", "(extract(epoch FROM now() - created_at) * 1000)::bigint")
        .replace("$text", "?");
  }
}
