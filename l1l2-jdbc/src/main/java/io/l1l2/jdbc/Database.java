package io.l1l2.jdbc;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Runs a relay's statements, each in auto-commit mode and within a time limit, so that the relay
 * holds no lock and no connection between them.
 */
final class Database {
  private static final int QUERY_TIMEOUT_SECONDS = 3;
  private static final int NETWORK_TIMEOUT_MILLIS = 5_000;

  /** Binds a statement's parameters and executes it. */
  interface Execution<T> {
    T of(PreparedStatement statement) throws SQLException;
  }

  private final DataSource dataSource;
  private volatile @Nullable Connection inUse;

  Database(DataSource dataSource) {
    this.dataSource = dataSource;
  }

  <T> T run(String sql, Execution<T> execution) throws SQLException {
    try (Connection connection = dataSource.getConnection();
        Loan unused = new Loan(connection);
        PreparedStatement statement = connection.prepareStatement(sql)) {
      statement.setQueryTimeout(QUERY_TIMEOUT_SECONDS);
      return execution.of(statement);
    }
  }

  /** Breaks off the statement that is running, which an interrupt does not do. */
  synchronized void abort() throws SQLException {
    Connection connection = inUse;
    if (connection != null) {
      connection.abort(Runnable::run);
    }
  }

  /** The relay's settings on a connection, which not every pool would take back by itself. */
  private final class Loan implements AutoCloseable {
    private final Connection connection;
    private final boolean autoCommit;
    private final int networkTimeout;

    Loan(Connection connection) throws SQLException {
      this.connection = connection;
      autoCommit = connection.getAutoCommit();
      networkTimeout = connection.getNetworkTimeout();
      connection.setNetworkTimeout(Runnable::run, NETWORK_TIMEOUT_MILLIS);
      connection.setAutoCommit(true);
      inUse = connection;
    }

    @Override
    public void close() throws SQLException {
      synchronized (Database.this) { // An abort must not reach the connection's next borrower.
        inUse = null;
      }
      connection.setAutoCommit(autoCommit);
      connection.setNetworkTimeout(Runnable::run, networkTimeout);
    }
  }
}
