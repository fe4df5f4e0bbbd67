package io.l1l2.it.writes;

import static io.l1l2.it.Rig.eventually;

import com.zaxxer.hikari.HikariDataSource;
import io.l1l2.cache.CacheDefinition;
import io.l1l2.cache.Target;
import io.l1l2.cache.TieredCache;
import io.l1l2.cache.TieredCaches;
import io.l1l2.it.Rig;
import io.l1l2.it.Rig.TestNode;
import io.l1l2.jdbc.Outbox;
import io.l1l2.testkit.SqlServer;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collection;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.function.Executable;

/** A database in which each test gets an empty outbox, and counters that are all 0. */
final class Counters implements BeforeEachCallback, AfterEachCallback {
  static final Outbox OUTBOX = Outbox.of(Rig.NAMESPACE);

  final Engine engine;
  SqlServer server;
  HikariDataSource pool;

  Counters() {
    this(Engine.POSTGRESQL);
  }

  Counters(Engine engine) {
    this.engine = engine;
  }

  @Override
  public void beforeEach(ExtensionContext context) throws SQLException {
    // A server is slow to start, so all tests share it. JUnit closes it after the last.
    server =
        context
            .getRoot()
            .getStore(ExtensionContext.Namespace.create(Counters.class))
            .computeIfAbsent(engine, Engine::start, SqlServer.class);
    server.execute(engine.dropEverything());
    pool = newPool();
    server.execute(
        "CREATE TABLE counter (id bigint PRIMARY KEY, total bigint NOT NULL);"
            + " INSERT INTO counter SELECT n, 0 FROM %s;".formatted(engine.numbers(9))
            + ddl(OUTBOX));
  }

  @Override
  public void afterEach(ExtensionContext context) {
    pool.close();
  }

  String ddl(Outbox outbox) throws SQLException {
    try (Connection connection = pool.getConnection()) {
      return outbox.ddl(connection);
    }
  }

  HikariDataSource newPool() {
    var dataSource = new HikariDataSource();
    dataSource.setJdbcUrl(server.jdbcUrl());
    dataSource.setMaximumPoolSize(16);
    dataSource.setMinimumIdle(1);
    return dataSource;
  }

  /** The pool, with something that happens before each borrowing. */
  DataSource intercepted(Executable before) {
    return (DataSource)
        Proxy.newProxyInstance(
            Counters.class.getClassLoader(),
            new Class<?>[] {DataSource.class},
            (proxy, method, arguments) -> {
              before.execute();
              return pool.getConnection();
            });
  }

  /** Odd and even counters have different tags. */
  static CacheDefinition<Long, Long> define(TieredCaches caches) {
    return caches
        .define("counters", Long.class, Long.class)
        .tags(id -> List.of(id % 2 == 0 ? "even" : "odd"));
  }

  TieredCache<Long, Long> cacheOn(TestNode node) {
    return define(node.caches()).build(this::total);
  }

  long total(long id) throws SQLException {
    return number("SELECT total FROM counter WHERE id = " + id);
  }

  long increment(long id) throws SQLException {
    try (Connection connection = pool.getConnection()) {
      return increment(connection, id);
    }
  }

  static long increment(Connection connection, long id) throws SQLException {
    return number(
        connection, "UPDATE counter SET total = total + 1 WHERE id = " + id + " RETURNING total");
  }

  Connection begin() throws SQLException {
    Connection connection = server.connect();
    connection.setAutoCommit(false);
    return connection;
  }

  /** Increments every counter and adds the targets to the outbox, in one transaction. */
  void incrementAll(Collection<? extends Target> targets) throws SQLException {
    try (Connection transaction = begin();
        Statement statement = transaction.createStatement()) {
      statement.execute("UPDATE counter SET total = total + 1");
      OUTBOX.add(transaction, targets);
      transaction.commit();
    }
  }

  /** Adds rows for the cache "bulk" in one statement. */
  void addRows(String namespace, int count) throws SQLException {
    server.execute(
        "INSERT INTO l1l2_outbox (namespace, cache_name, cache_key)"
            + " SELECT '%s', 'bulk', n FROM %s".formatted(namespace, engine.numbers(count)));
  }

  /** Gathers the outbox's statistics for the last time. */
  void analyze() throws SQLException {
    for (String statement : engine.analyze()) {
      server.execute(statement);
    }
  }

  void restartIdsAt(long id) throws SQLException {
    server.execute(engine.restartIdsAt(id));
  }

  /** Until it is closed, the database must keep every row that is deleted. */
  Connection oldSnapshot() throws SQLException {
    Connection connection = begin();
    connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
    number(connection, "SELECT count(*) FROM counter");
    return connection;
  }

  /**
   * The rows and index entries that the database has read. PostgreSQL counts deleted ones too, and
   * MySQL does not.
   */
  long rowsRead() throws SQLException {
    if (engine == Engine.MYSQL) {
      return mySqlStatus("Handler_read%");
    }
    // A session reports its counts as it ends.
    String sessions = "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'counted'";
    eventually().until(() -> number(sessions) == 0);
    return number(
        """
        SELECT seq_tup_read + (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes WHERE relid = t.relid)
        FROM pg_stat_user_tables t WHERE relname = 'l1l2_outbox'
        """);
  }

  /** The sum of the server's counters with such names. */
  long mySqlStatus(String like) throws SQLException {
    try (Connection connection = pool.getConnection();
        Statement statement = connection.createStatement();
        ResultSet counts = statement.executeQuery("SHOW GLOBAL STATUS LIKE '" + like + "'")) {
      long sum = 0;
      while (counts.next()) {
        sum += counts.getLong(2);
      }
      return sum;
    }
  }

  /** A pool whose reads {@link #rowsRead} waits for. */
  HikariDataSource countedPool() {
    HikariDataSource counted = newPool();
    counted.addDataSourceProperty("ApplicationName", "counted");
    counted.setAllowPoolSuspension(true);
    return counted;
  }

  /** Apart from those of the regions. */
  long outboxRows() throws SQLException {
    return number("SELECT count(*) FROM l1l2_outbox WHERE id > 0");
  }

  void awaitEmptyOutbox() {
    eventually().until(() -> outboxRows() == 0);
  }

  long number(String query) throws SQLException {
    try (Connection connection = pool.getConnection()) {
      return number(connection, query);
    }
  }

  private static long number(Connection connection, String query) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(query)) {
      result.next();
      return result.getLong(1);
    }
  }
}
