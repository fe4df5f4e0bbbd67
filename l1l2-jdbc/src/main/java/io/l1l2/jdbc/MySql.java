package io.l1l2.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The outbox's statements on MySQL and MariaDB.
 *
 * <ul>
 *   <li>Each names its index, so statistics do not matter.
 *   <li>Each that locks runs at READ COMMITTED, where InnoDB locks no gaps, so no insert waits.
 *   <li>Texts travel as UTF-8 bytes, because a connection's character set would turn what it lacks
 *       into question marks.
 *   <li>Times are the server's, in UTC, and no driver converts them.
 * </ul>
 */
final class MySql implements Dialect {
  /** To MySQL's driver, MariaDB before 11 calls itself "5.5.5-" and then its real version. */
  private static final Pattern VERSION =
      Pattern.compile("(?:5\\.5\\.5-)?(\\d{1,9})\\.(\\d{1,9})\\.(\\d{1,9})");

  private static final String NEVER_CLAIMED = "1970-01-01 00:00:00";

  /** A text parameter, given by {@link #hex}. */
  private static final String TEXT = "CONVERT(UNHEX(?) USING utf8mb4)";

  private static final String INSERT =
      """
      INSERT INTO $table (namespace, format, cache_name, cache_key, source_version, tag)
      VALUES ($text, ?, $text, $text, ?, $text)
      """;

  private static final String POSITION =
      """
      SELECT id, CAST(claimed_until AS char), claimed_until <= utc_timestamp(6),
        greatest(0, timestampdiff(microsecond, '1970-01-01', created_at) DIV 1000),
        timestampdiff(microsecond, '1970-01-01', utc_timestamp(6)) DIV 1000
      """;

  private static final String WAITING =
      POSITION + "FROM $table FORCE INDEX (due) WHERE namespace = $text AND set_aside = 0 AND ";

  /** Of all namespaces, so that the limit also ends a read through another's backlog. */
  private static final String ABOVE =
      POSITION
          + """
          , namespace = $text FROM $table FORCE INDEX (PRIMARY)
          WHERE set_aside = 0 AND claimed_until = ? AND id > ? ORDER BY id LIMIT ?
          """;

  private static final String NEWEST =
      WAITING + "claimed_until = ? AND id > ? ORDER BY id DESC LIMIT ?";

  private static final String PAGE =
      WAITING
          + """
          (claimed_until > ? OR (claimed_until = ? AND id > ?))
          ORDER BY claimed_until, id LIMIT ?
          """;

  /** The limit keeps the server from merging the subquery, which would lose its SKIP LOCKED. */
  private static final String UNLOCKED =
      """
      (SELECT id AS unlocked_id FROM $table FORCE INDEX (PRIMARY)
        WHERE id IN ($ids) AND namespace = $text AND error IS NULL %s
        LIMIT 1000000 FOR UPDATE SKIP LOCKED) AS `unlocked rows`
      STRAIGHT_JOIN $table FORCE INDEX (PRIMARY) ON id = unlocked_id
      """;

  private static final String CLAIM =
      "UPDATE "
          + UNLOCKED.formatted("AND claimed_until <= utc_timestamp(6)")
          + "SET claimed_until = utc_timestamp(6) + INTERVAL ? microsecond, claim = ?";

  /** Texts are cut well past every limit, so that a vast one is refused without being fetched. */
  private static final String CLAIMED =
      """
      SELECT id, format, CAST(left(cache_name, 4096) AS binary),
        CAST(left(cache_key, 4096) AS binary), source_version, CAST(left(tag, 4096) AS binary)
      FROM $table FORCE INDEX (PRIMARY) WHERE id IN ($ids) AND claim = ?
      """;

  private static final String DELETE = "DELETE $table FROM " + UNLOCKED.formatted("");

  private static final String SET_ASIDE =
      "UPDATE " + UNLOCKED.formatted("") + "SET error = elt(field(id, $ids), %s)";

  private final OutboxTable table;
  private final String namespace;

  MySql(OutboxTable table) {
    this.table = table;
    namespace = requireNonNull(hex(table.namespace()));
  }

  /** Older versions lack SKIP LOCKED or the table's collation. */
  static boolean supports(String product, String version) {
    Matcher numbers = VERSION.matcher(version);
    if (!(product.equals("MySQL") || product.equals("MariaDB")) || !numbers.lookingAt()) {
      return false;
    }
    int[] found = new int[3];
    Arrays.setAll(found, i -> Integer.parseInt(numbers.group(i + 1)));
    int[] oldest = version.contains("MariaDB") ? new int[] {10, 6, 0} : new int[] {8, 0, 17};
    return Arrays.compare(found, oldest) >= 0;
  }

  @Override
  public String ddl() {
    return table.name().ddl("outbox-mysql.sql", MySql::quoted);
  }

  @Override
  public void insert(Connection transaction, List<Row> rows) throws SQLException {
    Row.insert(transaction, sql(INSERT), table.namespace(), rows, MySql::hex);
  }

  /**
   * InnoDB notices the end of a range only at a live row, so a downward read can pass over every
   * deleted row below it. An upward read ends with the table, and is enough unless it fills up.
   */
  @Override
  public List<Waiting> newest(Session session, long aboveId, int limit) throws SQLException {
    Object[] parameters = {namespace, NEVER_CLAIMED, aboveId, limit};
    Session.Reader<Optional<Waiting>> ifOurs =
        row -> row.getBoolean(6) ? Optional.of(Waiting.read(row)) : Optional.empty();
    return readCommitted(
        session,
        () -> {
          List<Optional<Waiting>> above = session.query(sql(ABOVE), ifOurs, parameters);
          return above.size() < limit
              ? above.stream().flatMap(Optional::stream).toList()
              : session.query(sql(NEWEST), Waiting::read, parameters);
        });
  }

  @Override
  public List<Waiting> page(Session session, @Nullable Waiting after, int limit)
      throws SQLException {
    String until = after == null ? NEVER_CLAIMED : after.claimedUntil();
    long id = after == null ? Long.MIN_VALUE : after.id();
    return readCommitted(
        session, () -> session.query(sql(PAGE), Waiting::read, namespace, until, until, id, limit));
  }

  /** An UPDATE cannot return rows, so it marks them with a random number to find them by. */
  @Override
  public List<Row> claim(Session session, Collection<Long> ids, Duration time) throws SQLException {
    long claim = ThreadLocalRandom.current().nextLong();
    return readCommitted(
        session,
        () -> {
          session.update(sql(CLAIM, ids), namespace, time.toMillis() * 1_000, claim);
          return session.query(sql(CLAIMED, ids), row -> Row.read(row, MySql::text), claim);
        });
  }

  @Override
  public int delete(Session session, Collection<Long> ids) throws SQLException {
    return readCommitted(session, () -> session.update(sql(DELETE, ids), namespace));
  }

  @Override
  public int setAside(Session session, Map<Long, String> errors) throws SQLException {
    String texts = String.join(", ", Collections.nCopies(errors.size(), TEXT));
    List<@Nullable String> parameters = new ArrayList<>();
    parameters.add(namespace);
    errors.values().forEach(error -> parameters.add(hex(error)));
    String statement = sql(SET_ASIDE.formatted(texts), errors.keySet());
    return readCommitted(session, () -> session.update(statement, parameters.toArray()));
  }

  @Override
  public <T> List<T> run(
      Session session, String template, Session.Reader<T> reader, Object... parameters)
      throws SQLException {
    return readCommitted(session, () -> session.query(sql(template), reader, parameters));
  }

  @Override
  public String parameter(String text) {
    return requireNonNull(hex(text));
  }

  private interface Statements<T> {
    T run() throws SQLException;
  }

  private interface Restoring extends AutoCloseable {
    @Override
    void close() throws SQLException;
  }

  private static <T> T readCommitted(Session session, Statements<T> statements)
      throws SQLException {
    Connection connection = session.connection();
    int isolation = connection.getTransactionIsolation();
    if (isolation == Connection.TRANSACTION_READ_COMMITTED) {
      return statements.run();
    }
    try (Restoring unused = () -> connection.setTransactionIsolation(isolation)) {
      connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
      return statements.run();
    }
  }

  private static @Nullable String hex(@Nullable String text) {
    return text == null ? null : HexFormat.of().formatHex(text.getBytes(UTF_8));
  }

  private static @Nullable String text(ResultSet row, int column) throws SQLException {
    byte[] bytes = row.getBytes(column);
    return bytes == null ? null : new String(bytes, UTF_8);
  }

  /** MySQL keeps the case of a name, with or without quotes. */
  private static String quoted(String name) {
    return '`' + name.replace(".", "`.`") + '`';
  }

  private String sql(String template, Collection<Long> ids) {
    return sql(template).replace("$ids", ids.stream().map(String::valueOf).collect(joining(",")));
  }

  private String sql(String template) {
    return template
        .replace("$table", quoted(table.name().text()))
        .replace("$byId", "FORCE INDEX (PRIMARY)")
        .replace("$whereWaiting", "FORCE INDEX (due) WHERE set_aside = 0")
        .replace("$withId", "")
        .replace("$now", "utc_timestamp(6)")
        .replace("$age", "timestampdiff(microsecond, created_at, utc_timestamp(6)) DIV 1000")
        .replace("$text", TEXT);
  }
}
