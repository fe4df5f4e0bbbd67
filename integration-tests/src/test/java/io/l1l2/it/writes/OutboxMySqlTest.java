package io.l1l2.it.writes;

import static io.l1l2.it.Rig.eventually;
import static io.l1l2.it.writes.Counters.OUTBOX;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.l1l2.cache.Target;
import io.l1l2.cache.TieredCache;
import io.l1l2.it.Rig;
import io.l1l2.it.Rig.TestNode;
import io.l1l2.jdbc.OutboxRelay;
import io.l1l2.testkit.Command;
import io.l1l2.testkit.Gate;
import io.l1l2.testkit.Interception;
import io.l1l2.testkit.MySqlServer;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * What can go wrong only on MySQL and MariaDB: gap locks, range reads, character sets and time
 * zones.
 */
class OutboxMySqlTest {
  @RegisterExtension
  @Order(1)
  final Counters db = new Counters(Engine.MYSQL);

  @RegisterExtension
  @Order(2)
  final Rig rig = new Rig();

  /**
   * The schedule:
   *
   * <ol>
   *   <li>The relay claims rows 1 and 2. Somebody else deletes row 2.
   *   <li>The relay's DELETE looks for row 2. At REPEATABLE READ, that locks the end of the table.
   *   <li>A trigger holds the DELETE, while the application inserts.
   * </ol>
   */
  @Test
  void anInsertDoesNotWaitForTheRelay() throws Exception {
    db.server.execute(
        "CREATE TRIGGER hold BEFORE DELETE ON l1l2_outbox FOR EACH ROW"
            + " SET @held = IF(OLD.id = 1, get_lock('gate', 60) + release_lock('gate'), 0)");
    db.addRows(Rig.NAMESPACE, 2);
    TestNode node = rig.node();
    try (Connection application = db.begin();
        Statement statement = application.createStatement();
        Interception held = node.proxy().holdRequest(Command.script("invalidate"))) {
      statement.execute("DO get_lock('gate', 0)");
      statement.execute("SET innodb_lock_wait_timeout = 1");
      rig.closing(OUTBOX.startRelay(node.caches(), db.pool));
      held.awaitHeld();
      db.server.execute("DELETE FROM l1l2_outbox WHERE id = 2; OPTIMIZE TABLE l1l2_outbox");
      held.release();
      String atTheGate =
          "SELECT count(*) FROM information_schema.processlist WHERE state = 'User lock'";
      eventually().until(() -> db.number(atTheGate) == 1);

      OUTBOX.add(application, new Target.Tag("new"));
      application.commit();
      assertThat(db.outboxRows()).isEqualTo(2);
    }
    db.awaitEmptyOutbox();
  }

  @Test
  void aLookForNewRowsDoesNotPassOverWhatAnOldSnapshotKeeps() throws Exception {
    rig.closing(db.oldSnapshot());
    db.addRows(Rig.NAMESPACE, 50_000);
    db.server.execute("DELETE FROM l1l2_outbox WHERE id < 50000");
    var sweeps = new AtomicInteger();
    var pagesRead = new LinkedBlockingQueue<Long>();
    try (var gate = new Gate()) {
      DataSource source =
          db.intercepted(
              () -> {
                if (Thread.currentThread().getName().equals("l1l2-outbox-relay")) {
                  pagesRead.add(db.mySqlStatus("Innodb_buffer_pool_read_requests"));
                } else if (Thread.currentThread().getName().equals("l1l2-outbox-sweep")
                    && sweeps.incrementAndGet() > 1) {
                  gate.pass();
                }
              });
      OutboxRelay relay = rig.closing(OUTBOX.startRelay(rig.node().caches(), source));
      eventually().until(() -> relay.stats().delivered() == 1);
      pagesRead.clear();
      // The server's own work counts too, so this waits for one look that had the server to itself.
      eventually().until(() -> -pagesRead.take() + pagesRead.take(), pages -> pages < 50);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "mysql, characterEncoding=ISO-8859-1&connectionTimeZone=Pacific/Auckland",
    "mysql, useServerPrepStmts=true&rewriteBatchedStatements=true&useAffectedRows=true",
    "mariadb, useServerPrepStmts=false",
    "mariadb, useServerPrepStmts=true"
  })
  void noSettingOfADriverOrASessionChangesATextOrATime(String driver, String options)
      throws Exception {
    HikariDataSource writers = pool(driver, options, "+13:00");
    HikariDataSource relays = pool(driver, options, "-12:00");
    TestNode node = rig.node();
    TieredCache<String, String> texts = node.cache();
    List<String> changed = List.of("acmé", "日本😀", "a\\b'", "pad ");
    List<String> lookAlikes = List.of("acme", "ACMÉ", "???", "pad");
    changed.forEach(key -> texts.put(key, "old"));
    lookAlikes.forEach(key -> texts.put(key, "kept"));
    try (Connection transaction = writers.getConnection()) {
      transaction.setAutoCommit(false);
      OUTBOX.add(transaction, changed.stream().map(texts::target).toList());
      OUTBOX.add(transaction, new Target.Key("other", "k").atVersion(Long.MAX_VALUE));
      transaction.commit();
    }
    db.server.execute("UPDATE l1l2_outbox SET created_at = created_at - INTERVAL 1 hour");

    try (Interception held = node.proxy().holdRequest(Command.script("invalidate"))) {
      OutboxRelay relay = rig.closing(OUTBOX.startRelay(node.caches(), relays));
      held.awaitHeld();
      assertThat(relay.stats().lag()).isBetween(Duration.ofMinutes(59), Duration.ofMinutes(65));
      String claimed =
          "SELECT count(*) FROM l1l2_outbox"
              + " WHERE abs(timestampdiff(second, claimed_until, utc_timestamp())) < 300";
      assertThat(db.number(claimed)).isEqualTo(5);
      held.release();
      eventually().until(() -> relay.stats().delivered() == 5);
    }
    assertThat(changed).map(texts::getIfPresent).containsOnlyNulls();
    assertThat(lookAlikes).map(texts::getIfPresent).containsOnly("kept");
  }

  private HikariDataSource pool(String driver, String options, String timeZone) {
    HikariDataSource pool = rig.closing(db.newPool());
    pool.setJdbcUrl(((MySqlServer) db.server).jdbcUrl(driver) + "&" + options);
    pool.setConnectionInitSql(
        "SET time_zone = '%s', sql_mode = 'ANSI,TRADITIONAL'".formatted(timeZone));
    return pool;
  }
}
