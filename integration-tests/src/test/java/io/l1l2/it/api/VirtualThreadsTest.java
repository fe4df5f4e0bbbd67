package io.l1l2.it.api;

import static io.l1l2.it.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.l1l2.cache.TieredCache;
import io.l1l2.cache.TieredCaches;
import io.l1l2.it.Rig;
import io.l1l2.testkit.Gate;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs in a child JVM on JDK 21 or later: the one in {@code $L1L2_JDK21_HOME}, or else the oldest
 * beside the running JDK, since up to JDK 23 a monitor pins its carrier too. With none, the test is
 * reported as skipped.
 */
class VirtualThreadsTest {
  @RegisterExtension final Rig rig = new Rig();

  @Test
  void slowLoadsOverlapUpToTheBulkheadOnASingleCarrier(@TempDir Path directory) throws Exception {
    Optional<Path> jdk = findJdk();
    assumeTrue(jdk.isPresent(), "No JDK 21 or later was found; set L1L2_JDK21_HOME");
    Path output = directory.resolve("output");

    Process child =
        new ProcessBuilder(
                jdk.get().resolve("bin/java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Djdk.virtualThreadScheduler.parallelism=1",
                "-Djdk.virtualThreadScheduler.maxPoolSize=1",
                "-cp",
                System.getProperty("java.class.path"),
                Loads.class.getName(),
                rig.redis().uri())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    rig.<AutoCloseable>closing(child::destroyForcibly);

    assertThat(child.waitFor(2, TimeUnit.MINUTES)).isTrue();
    assertThat(Files.readString(output)).contains("64 at once, 200 on virtual threads");
    assertThat(child.exitValue()).isZero();
    System.out.println("Virtual threads were tested on " + jdk.get());
  }

  private static Optional<Path> findJdk() throws IOException {
    String chosen = System.getenv("L1L2_JDK21_HOME");
    Path running = Path.of(System.getProperty("java.home"));
    if (chosen != null || Runtime.version().feature() >= 21) {
      return Optional.of(chosen != null ? Path.of(chosen) : running);
    }
    var byVersion = new TreeMap<Integer, Path>();
    try (Stream<Path> homes = Files.list(running.getParent())) {
      for (Path home : homes.filter(path -> Files.isReadable(path.resolve("release"))).toList()) {
        Files.readAllLines(home.resolve("release")).stream()
            .filter(line -> line.matches("JAVA_VERSION=\"\\d+.*"))
            .forEach(line -> byVersion.put(Integer.valueOf(line.split("\\D+", -1)[1]), home));
      }
    }
    return byVersion.tailMap(21).values().stream().findFirst();
  }

  /** A pinned carrier would keep all other loads from reaching the gate or the queue. */
  static final class Loads {
    private Loads() {}

    public static void main(String[] args) throws Exception {
      var threads =
          (ExecutorService)
              Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
      var meters = new SimpleMeterRegistry();
      try (var gate = new Gate();
          TieredCaches caches =
              TieredCaches.builder()
                  .redis(args[0])
                  .namespace(Rig.NAMESPACE)
                  .redisTimeout(Rig.PATIENT_TIMEOUT)
                  .meterRegistry(meters)
                  .build()) {
        TieredCache<Integer, Boolean> cache =
            caches
                .define("slow", Integer.class, Boolean.class)
                .loadTimeout(Duration.ofMinutes(1))
                .waitLimit(Duration.ofMinutes(1))
                .build(
                    key -> {
                      gate.pass();
                      return (Boolean)
                          Thread.class.getMethod("isVirtual").invoke(Thread.currentThread());
                    });
        List<CompletableFuture<Boolean>> reads =
            IntStream.range(0, 200)
                .mapToObj(key -> CompletableFuture.supplyAsync(() -> cache.get(key), threads))
                .toList();
        gate.awaitArrivals(64);
        eventually().until(() -> meters.get("l1l2.loads.waiting").gauge().value() == 200 - 64);
        int atOnce = gate.arrivals();
        gate.open();
        long virtual = reads.stream().filter(CompletableFuture::join).count();
        System.out.println(atOnce + " at once, " + virtual + " on virtual threads");
      }
    }
  }
}
