package io.l1l2.it.api;

import static io.l1l2.it.Rig.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.l1l2.cache.TieredCache;
import io.l1l2.cache.TieredCaches;
import io.l1l2.it.Rig;
import io.l1l2.testkit.ChildJvm;
import io.l1l2.testkit.FaultProxy;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The node runs in a child JVM, so that its whole log can be read, down to the debug level. */
class LogsTest {
  @RegisterExtension final Rig rig = new Rig();

  @Test
  void aNodeLogsChangesOfStateAndNotRequests() {
    FaultProxy proxy = rig.closing(FaultProxy.to(rig.redis().port()));
    ChildJvm node =
        rig.closing(
            ChildJvm.start(
                List.of("-Dorg.slf4j.simpleLogger.log.io.l1l2=debug"), Worker.class, proxy.uri()));
    Supplier<List<String>> log =
        () -> node.log().lines().filter(line -> line.startsWith("[")).toList();

    assertThat(node.ask("work")).isEqualTo("done");
    assertThat(log.get()).isEmpty();

    proxy.refuse();
    proxy.cut();
    eventually().until(() -> !log.get().isEmpty());
    assertThat(node.ask("work")).isEqualTo("done");
    proxy.heal();
    eventually().until(() -> node.log().contains("is back") && node.ask("queued").equals("0"));
    assertThat(node.ask("work")).isEqualTo("done");
    assertThat(node.ask("load what cannot be stored")).isEqualTo("20");

    assertThat(log.get().subList(0, 2))
        .satisfiesExactly(
            line -> assertThat(line).contains("WARN", "Redis is unavailable"),
            line -> assertThat(line).contains("INFO", "Redis is back"));
    // Its rate limit may start a new period during the twenty loads.
    assertThat(log.get().stream().skip(2))
        .hasSizeBetween(1, 2)
        .allSatisfy(line -> assertThat(line).contains("ERROR", "Cache 'values' cannot store"));
    assertThat(node.log()).contains("EncodeException");
  }

  static final class Worker {
    private Worker() {}

    public static void main(String[] args) throws IOException {
      var commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      try (TieredCaches caches =
          TieredCaches.builder()
              .redis(args[0])
              .namespace(Rig.NAMESPACE)
              .redisTimeout(Rig.PATIENT_TIMEOUT)
              .build()) {
        TieredCache<Integer, String> cache =
            caches
                .define(Rig.CACHE, Integer.class, String.class)
                .maxValueBytes(100)
                .build(key -> "v");
        for (String line = commands.readLine(); line != null; line = commands.readLine()) {
          switch (line) {
            case "work" -> {
              IntStream.range(0, 50).forEach(key -> work(cache, key));
              System.out.println("done");
            }
            case "queued" -> System.out.println(caches.stats().queuedInvalidations());
            default -> {
              IntStream.range(100, 120).forEach(key -> cache.get(key, unused -> "x".repeat(101)));
              System.out.println(cache.stats().encodeFailures());
            }
          }
        }
      }
    }

    private static void work(TieredCache<Integer, String> cache, int key) {
      cache.invalidate(key);
      assertThatThrownBy(
          () ->
              cache.get(
                  key,
                  unused -> {
                    throw new IOException();
                  }));
      cache.get(key);
      cache.put(key, "w");
    }
  }
}
