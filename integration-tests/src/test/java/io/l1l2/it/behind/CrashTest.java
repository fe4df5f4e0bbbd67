package io.l1l2.it.behind;

import static io.l1l2.it.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.testkit.ChildJvm;
import io.l1l2.testkit.PostgresServer;
import io.l1l2.writebehind.WriteBehindCache;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Writes into PostgreSQL while worker JVMs are killed in mid-batch and the database crashes. */
class CrashTest extends Scenario {
  private static final int WRITERS = 2;
  private static final int DRAWS_PER_CALL = 100;

  private final PostgresServer postgres = rig.closing(PostgresServer.start());
  private final Deque<ChildJvm> workers = new ArrayDeque<>();
  private final Map<String, String> lastAccepted = new ConcurrentHashMap<>();
  private final AtomicLong accepted = new AtomicLong();

  /** Past this many writes, the writers only trickle, which keeps the workers in work. */
  private volatile long quota;

  private volatile boolean done;

  @Test
  void eachRowEndsAtItsLastAcceptedValue() throws Exception {
    run(10_000, 1_000, 1);
  }

  @Test
  @Tag("soak")
  void aMillionWritesOverTenThousandKeys() throws Exception {
    run(1_000_000, 10_000, 3);
  }

  @Test
  void theDocumentedUpsertIgnoresAnOlderVersion() throws Exception {
    postgres.execute(Page.code("write-behind.md", "CREATE TABLE"));
    try (var connection = postgres.connect();
        var upsert = connection.prepareStatement(Page.code("write-behind.md", "INSERT INTO"))) {
      for (long version : new long[] {1, 3, 2}) {
        upsert.setString(1, "acme");
        upsert.setLong(2, 10 * version);
        upsert.setLong(3, version);
        upsert.executeUpdate();
      }
    }

    assertThat(rows("last_seen")).isEqualTo(Map.of("acme", "30"));
  }

  /** Each cycle kills a worker before its commit, stops the database, and kills one after it. */
  private void run(int writes, int keys, int cycles) throws Exception {
    long startedAt = System.nanoTime();
    postgres.execute("CREATE TABLE counters (id text PRIMARY KEY, value text)");
    var cache = resting(rig.node());
    startWorker();
    List<Future<Void>> writers =
        IntStream.range(0, WRITERS)
            .mapToObj(writer -> rig.inBackground(() -> keepWriting(cache, writer, keys)))
            .toList();

    for (int cycle = 1; cycle <= cycles; cycle++) {
      quota = (long) writes * cycle / cycles;
      replaceWorker(WorkerMain.BEFORE_COMMIT);
      crashDatabase();
      replaceWorker(WorkerMain.AFTER_COMMIT);
      eventually()
          .atMost(Duration.ofMinutes(5))
          .until(() -> accepted.get() >= quota || writers.stream().anyMatch(Future::isDone));
    }
    done = true;
    for (Future<Void> writer : writers) {
      writer.get();
    }

    // With no time to wait, flush only looks, and leaves the work to the other JVMs.
    eventually().atMost(PATIENCE).until(() -> cache.flush(Duration.ZERO));
    assertThat(table.batches).isEmpty();
    assertThat(lastAccepted).hasSize(keys);
    assertThat(rows("counters")).isEqualTo(lastAccepted);
    System.out.printf(
        "%d writes, %d rows right, %d workers killed, %d database crashes, %d s%n",
        accepted.get(),
        keys,
        2 * cycles,
        cycles,
        Duration.ofNanos(System.nanoTime() - startedAt).toSeconds());
  }

  /** Each writer has keys of its own, and goes through all of them before it draws at random. */
  private Void keepWriting(WriteBehindCache<String, String> cache, int writer, int keys) {
    var random = new Random(writer);
    int own = keys / WRITERS;
    for (int count = 0; !done; ) {
      boolean trickling = accepted.get() >= quota;
      Map<String, String> values = new HashMap<>();
      for (int i = trickling ? 1 : DRAWS_PER_CALL; i > 0; i--, count++) {
        values.put(writer + "-" + (count < own ? count : random.nextInt(own)), "write " + count);
      }
      cache.writeAll(values);
      lastAccepted.putAll(values);
      accepted.addAndGet(values.size());
      if (trickling) {
        LockSupport.parkNanos(SOON.toNanos());
      }
    }
    return null;
  }

  private void startWorker() {
    workers.add(
        rig.closing(ChildJvm.start(WorkerMain.class, rig.redis().uri(), postgres.jdbcUrl())));
  }

  /** The successor starts first, so the two compete for a while. */
  private void replaceWorker(String point) {
    ChildJvm victim = workers.remove();
    startWorker();
    assertThat(victim.ask(point)).isEqualTo(point);
    victim.kill();
  }

  private void crashDatabase() {
    long before = failures();
    postgres.stop();
    eventually().until(() -> failures() > before);
    postgres.restart();
  }

  private long failures() {
    return Long.parseLong(workers.element().ask("failures"));
  }

  private Map<String, String> rows(String name) throws SQLException {
    Map<String, String> rows = new HashMap<>();
    try (var connection = postgres.connect();
        var statement = connection.createStatement();
        var result = statement.executeQuery("SELECT * FROM " + name)) {
      while (result.next()) {
        rows.put(result.getString(1), result.getString(2));
      }
    }
    return rows;
  }
}
