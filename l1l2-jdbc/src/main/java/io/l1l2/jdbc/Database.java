package io.l1l2.jdbc;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Runs a relay's statements, each in auto-commit mode and within a time limit, so that the relay
 * holds no lock and no connection between them.
 */
final class Database {
  static final int TIMEOUT_SECONDS = 3;

  /** How long after a statement's time limit a silent connection is given up. */
  private static final int SILENCE_SECONDS = 2;

  private static final int FIRST_ATTEMPT_SECONDS = 5;

  /** One operation on the table. */
  interface Operation<T> {
    T run(Dialect dialect, Session session) throws SQLException;
  }

  private final DataSource dataSource;
  private final Supplier<OutboxTable> table;
  private final Set<Loan> loans = new HashSet<>();
  private final CountDownLatch firstAttempt = new CountDownLatch(1);
  private volatile @Nullable IllegalArgumentException refusal;

  Database(DataSource dataSource, Supplier<OutboxTable> table) {
    this.dataSource = dataSource;
    this.table = table;
  }

  /** The same database, for other rows. */
  Database over(Supplier<OutboxTable> rows) {
    return new Database(dataSource, rows);
  }

  <T> T run(Operation<T> operation) throws SQLException {
    return run(TIMEOUT_SECONDS, operation);
  }

  <T> T run(int timeoutSeconds, Operation<T> operation) throws SQLException {
    return run(table.get(), timeoutSeconds, operation);
  }

  <T> T run(OutboxTable rows, Operation<T> operation) throws SQLException {
    return run(rows, TIMEOUT_SECONDS, operation);
  }

  private <T> T run(OutboxTable rows, int timeoutSeconds, Operation<T> operation)
      throws SQLException {
    try (Connection connection = dataSource.getConnection()) {
      Dialect dialect = identify(connection, rows);
      try (Loan unused = new Loan(connection, timeoutSeconds + SILENCE_SECONDS)) {
        return operation.run(dialect, new Session(connection, timeoutSeconds));
      }
    } finally {
      firstAttempt.countDown();
    }
  }

  /** Why the database is not supported, if the first attempt to connect shows that in time. */
  @Nullable IllegalArgumentException awaitRefusal() {
    try {
      return firstAttempt.await(FIRST_ATTEMPT_SECONDS, SECONDS) ? refusal : null;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return refusal;
    }
  }

  private Dialect identify(Connection connection, OutboxTable rows) throws SQLException {
    try {
      return Dialect.of(connection, rows);
    } catch (IllegalArgumentException e) {
      refusal = e;
      throw e;
    } finally {
      firstAttempt.countDown();
    }
  }

  /** Breaks off the statements that are running, which an interrupt does not do. */
  synchronized void abort() throws SQLException {
    for (Loan loan : loans) {
      loan.connection.abort(Runnable::run);
    }
  }

  /** The relay's settings on a connection, which not every pool would take back by itself. */
  private final class Loan implements AutoCloseable {
    private final Connection connection;
    private final boolean autoCommit;
    private final int networkTimeout;

    Loan(Connection connection, int networkTimeoutSeconds) throws SQLException {
      this.connection = connection;
      autoCommit = connection.getAutoCommit();
      networkTimeout = connection.getNetworkTimeout();
      connection.setNetworkTimeout(Runnable::run, networkTimeoutSeconds * 1_000);
      connection.setAutoCommit(true);
      synchronized (Database.this) {
        loans.add(this);
      }
    }

    @Override
    public void close() throws SQLException {
      synchronized (Database.this) { // An abort must not reach the connection's next borrower.
        loans.remove(this);
      }
      connection.setAutoCommit(autoCommit);
      connection.setNetworkTimeout(Runnable::run, networkTimeout);
    }
  }
}
