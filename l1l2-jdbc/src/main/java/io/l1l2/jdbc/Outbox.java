package io.l1l2.jdbc;

import static java.util.Objects.requireNonNull;

import io.l1l2.cache.Target;
import io.l1l2.cache.TieredCaches;
import io.l1l2.cache.internal.node.RelayAccess;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import javax.sql.DataSource;

/**
 * Invalidations as rows in a table of PostgreSQL, MySQL or MariaDB. They commit or roll back with
 * the change that they announce, so no crash can separate the two. It is immutable and thread-safe.
 *
 * <pre>{@code
 * Outbox outbox = Outbox.of("shop");
 * OutboxRelay relay = outbox.startRelay(caches, dataSource); // once per node
 *
 * connection.setAutoCommit(false);
 * repository.update(connection, config);
 * outbox.add(connection, configs.target("acme"));
 * connection.commit();
 * }</pre>
 */
public final class Outbox {
  private final OutboxTable table;

  private Outbox(OutboxTable table) {
    this.table = table;
  }

  /** A namespace's rows in the table {@code l1l2_outbox}. Namespaces may share a table. */
  public static Outbox of(String namespace) {
    return of(namespace, TableName.DEFAULT);
  }

  /**
   * A namespace's rows in the given table.
   *
   * @param table {@code name} or {@code schema.name}, read as SQL reads it without quotes
   * @throws IllegalArgumentException if the namespace is blank or reserved, or the table is no such
   *     name
   */
  public static Outbox of(String namespace, String table) {
    if (requireNonNull(namespace, "namespace").isBlank()) {
      throw new IllegalArgumentException("The namespace must not be blank");
    }
    if (namespace.startsWith(RegionRows.RESERVED)) {
      throw new IllegalArgumentException(
          "Namespaces that start with '" + RegionRows.RESERVED + "' are the relays' own");
    }
    return new Outbox(new OutboxTable(Row.storable("namespace", namespace), new TableName(table)));
  }

  /** The statements that create the table and its index on PostgreSQL, unless they exist. */
  public String ddl() {
    return new Postgres(table).ddl();
  }

  /**
   * Like {@link #ddl()}, for the connection's database. It does not run them.
   *
   * @throws IllegalArgumentException if the database is not supported
   */
  public String ddl(Connection connection) throws SQLException {
    return Dialect.of(connection, table).ddl();
  }

  /** Like {@link #add(Connection, Collection)}, for one target. */
  public void add(Connection transaction, Target target) throws SQLException {
    add(transaction, List.of(target));
  }

  /**
   * Adds a row for each target to the connection's transaction, and neither commits nor closes it.
   * Caches change when a relay finds the committed rows; until then this node too may serve the
   * older value.
   *
   * @throws IllegalStateException if the connection is in auto-commit mode
   * @throws IllegalArgumentException before adding any row, if a text holds NUL or half a surrogate
   *     pair, or the database is not supported
   */
  public void add(Connection transaction, Collection<? extends Target> targets)
      throws SQLException {
    if (transaction.getAutoCommit()) {
      throw new IllegalStateException(
          "The connection is in auto-commit mode, so an outbox row would not commit together with"
              + " your change. Begin a transaction, and pass its connection");
    }
    Dialect.of(transaction, table).insert(transaction, targets.stream().map(Row::of).toList());
  }

  /**
   * Starts delivering this outbox's rows through the node. Run one on any number of nodes, after
   * building their caches, and close it before the node. It starts even if the database or Redis is
   * down.
   *
   * <p>It waits up to 5 s for a first connection, to see which database this is. If one that is not
   * supported answers only later, the relay logs that and delivers nothing.
   *
   * @param dataSource a pool on the primary; the relay borrows a connection for each statement
   * @throws IllegalArgumentException if the node neither is in the namespace nor mirrors to it, or
   *     the database is not PostgreSQL, MySQL 8.0.17 or later, or MariaDB 10.6 or later
   */
  public OutboxRelay startRelay(TieredCaches caches, DataSource dataSource) {
    var node = new RelayAccess(caches);
    if (!node.invalidatesIn(table.namespace())) {
      throw new IllegalArgumentException(
          "A node of namespace '" + caches.namespace() + "' cannot relay the " + table);
    }
    var database = new Database(requireNonNull(dataSource, "dataSource"), () -> table);
    var proofs = node.hasRedis() ? new RegionProofs(node.bus(), node.keyspace()) : null;
    var relay = new OutboxRelay(table, caches, database, proofs);
    IllegalArgumentException refusal = database.awaitRefusal();
    if (refusal != null) {
      relay.close();
      throw new IllegalArgumentException(refusal.getMessage(), refusal);
    }
    return relay;
  }
}
