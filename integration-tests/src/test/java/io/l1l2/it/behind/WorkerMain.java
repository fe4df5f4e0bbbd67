package io.l1l2.it.behind;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.l1l2.cache.TieredCaches;
import io.l1l2.it.Rig;
import io.l1l2.writebehind.Write;
import io.l1l2.writebehind.WriteBehindCache;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.time.Duration;
import java.util.List;

/**
 * A JVM that only flushes. It answers "failures" with their number. Any other line names the point
 * of its next batch at which it says so and hangs, to be killed.
 */
final class WorkerMain {
  static final String BEFORE_COMMIT = "before the commit";
  static final String AFTER_COMMIT = "after the commit";

  /** It compares no versions, so a write that comes out of order shows. */
  private static final String UPSERT =
      "INSERT INTO counters SELECT * FROM unnest(?, ?)"
          + " ON CONFLICT (id) DO UPDATE SET value = excluded.value";

  private static volatile String hangAt = "";

  private WorkerMain() {}

  public static void main(String[] args) throws Exception {
    var caches =
        TieredCaches.builder()
            .redis(args[0])
            .namespace(Rig.NAMESPACE)
            .redisTimeout(Rig.PATIENT_TIMEOUT)
            .build();
    var cache =
        WriteBehindCache.builder(caches.define(Rig.CACHE, String.class, String.class))
            .takeoverAfter(Duration.ofSeconds(2))
            .build(key -> null, writes -> store(args[1], writes));
    var in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line; (line = in.readLine()) != null; ) {
      if (line.equals("failures")) {
        System.out.println(cache.stats().writerFailures());
      } else {
        hangAt = line;
      }
    }
  }

  private static void store(String url, List<Write<String, String>> writes) throws Exception {
    try (Connection connection = DriverManager.getConnection(url);
        PreparedStatement upsert = connection.prepareStatement(UPSERT)) {
      connection.setAutoCommit(false);
      upsert.setObject(1, writes.stream().map(Write::key).toArray(String[]::new));
      upsert.setObject(2, writes.stream().map(Write::value).toArray(String[]::new));
      upsert.executeUpdate();
      reach(BEFORE_COMMIT);
      connection.commit();
      reach(AFTER_COMMIT);
    }
  }

  private static void reach(String point) throws InterruptedException {
    if (hangAt.equals(point)) {
      System.out.println(point);
      Thread.currentThread().join();
    }
  }
}
