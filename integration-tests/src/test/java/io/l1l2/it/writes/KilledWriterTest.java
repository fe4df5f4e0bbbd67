package io.l1l2.it.writes;

import static io.l1l2.it.Rig.eventually;
import static io.l1l2.it.writes.Counters.OUTBOX;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.cache.Target;
import io.l1l2.cache.TieredCache;
import io.l1l2.cache.TieredCaches;
import io.l1l2.it.Rig;
import io.l1l2.it.Rig.TestNode;
import io.l1l2.testkit.ChildJvm;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A writer's JVM gets SIGKILL after its commit, before it could tell Redis. */
class KilledWriterTest {
  @RegisterExtension static final Counters db = new Counters();
  @RegisterExtension final Rig rig = new Rig();

  private List<TestNode> nodes;
  private List<TieredCache<Long, Long>> caches;

  @BeforeEach
  void startNodes() {
    nodes = List.of(rig.node(), rig.node(), rig.node());
    caches = nodes.stream().map(db::cacheOn).toList();
    assertThat(totals()).containsOnly(0L);
  }

  @Test
  void theOutboxPutsEveryNodeRight() {
    ChildJvm writer = readyWriter("outbox");
    assertThat(writer.ask("commit")).isEqualTo("committed");
    writer.kill();
    assertThat(totals()).containsOnly(0L);

    rig.closing(OUTBOX.startRelay(nodes.get(0).caches(), db.pool));
    eventually().untilAsserted(() -> assertThat(totals()).containsOnly(1L));
  }

  @Test
  @Tag("soak")
  void withTheOutboxThatTakesLessThanASecond() {
    nodes.forEach(node -> rig.closing(OUTBOX.startRelay(node.caches(), db.pool)));
    List<Long> millis = new ArrayList<>();
    for (long total = 1; total <= 10; total++) {
      long expected = total;
      ChildJvm writer = readyWriter("outbox");
      long start = System.nanoTime();
      assertThat(writer.ask("commit")).isEqualTo("committed");
      writer.kill();
      eventually().untilAsserted(() -> assertThat(totals()).containsOnly(expected));
      millis.add(Duration.ofNanos(System.nanoTime() - start).toMillis());
    }
    System.out.println("Milliseconds from the commit until every node was right: " + millis);
    assertThat(millis).allMatch(time -> time < 1_000);
  }

  @Test
  void afterAWriteThroughNoNodeServesTheOldValuePastTheBound() {
    ChildJvm writer = readyWriter("write-through");
    // The worst case: every node reads the old row again between the mark and the commit.
    passTheBound();
    eventually()
        .untilAsserted(
            () -> {
              assertThat(totals()).containsOnly(0L);
              assertThat(caches).allMatch(cache -> cache.stats().loads() > 0);
            });
    assertThat(writer.ask("commit")).isEqualTo("committed");
    writer.kill();

    passTheBound();
    assertThat(totals()).containsOnly(1L);
    assertThat(db.cacheOn(rig.node()).get(1L)).isOne();
  }

  private void passTheBound() {
    nodes.forEach(node -> node.advance(caches.get(0).policy().localTtl()));
  }

  private List<Long> totals() {
    return caches.stream().map(cache -> cache.get(1L)).toList();
  }

  private ChildJvm readyWriter(String path) {
    ChildJvm writer =
        rig.closing(ChildJvm.start(Writer.class, path, db.server.jdbcUrl(), rig.redis().uri()));
    assertThat(writer.receive()).isEqualTo("ready");
    return writer;
  }

  /** Increments counter 1, commits when told to, and then waits to be killed. */
  public static final class Writer {
    private Writer() {}

    public static void main(String[] arguments) throws Exception {
      Connection transaction = DriverManager.getConnection(arguments[1]);
      transaction.setAutoCommit(false);
      if (arguments[0].equals("outbox")) {
        OUTBOX.add(transaction, new Target.Key("counters", "1"));
        write(transaction);
      } else {
        TieredCaches caches =
            TieredCaches.builder()
                .redis(arguments[2])
                .namespace(Rig.NAMESPACE)
                .redisTimeout(Rig.PATIENT_TIMEOUT)
                .build();
        eventually().until(() -> caches.stats().shardsDown() == 0);
        Counters.define(caches).build().writeThrough(1L, () -> write(transaction));
      }
    }

    private static long write(Connection transaction) throws SQLException, IOException {
      var orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      long total = Counters.increment(transaction, 1);
      System.out.println("ready");
      orders.readLine();
      transaction.commit();
      System.out.println("committed");
      orders.readLine();
      return total;
    }
  }
}
