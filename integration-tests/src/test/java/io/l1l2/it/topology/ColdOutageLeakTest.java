package io.l1l2.it.topology;

import static io.l1l2.it.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.UnixOperatingSystemMXBean;
import io.l1l2.cache.TieredCaches;
import io.l1l2.it.Rig;
import io.l1l2.testkit.ChildJvm;
import io.l1l2.testkit.FaultProxy;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Until Redis first answers, every heartbeat makes a new Redisson client. */
class ColdOutageLeakTest {
  private static final int WARM_UP = 100;
  private static final int ATTEMPTS = 300;
  private static final int READINGS = 10;

  @RegisterExtension final Rig rig = new Rig();

  @ParameterizedTest
  @ValueSource(strings = {"redis://%s", "redis-sentinel://%s/main", "redis-cluster://%s"})
  void failedAttemptsToConnectLeaveNothingBehind(String form) {
    FaultProxy proxy = rig.closing(FaultProxy.to(rig.redis().port()));
    proxy.refuse();

    ChildJvm child =
        rig.closing(
            ChildJvm.start(
                List.of("-XX:+UseSerialGC", "-XX:MarkSweepDeadRatio=0"),
                Outage.class,
                form.replace("%s", "127.0.0.1:" + proxy.port())));

    // One leak for each attempt would be far above each of these.
    assertThat(Long.parseLong(child.receive(Duration.ofMinutes(2)))).as("threads").isLessThan(10);
    assertThat(Long.parseLong(child.receive())).as("open files").isLessThan(20);
    assertThat(Long.parseLong(child.receive())).as("heap bytes").isLessThan(ATTEMPTS * 500);
  }

  /** Prints by how much threads, open files and heap grow, in a JVM where nothing else runs. */
  public static final class Outage {
    public static void main(String[] arguments) {
      try (TieredCaches node =
          TieredCaches.builder()
              .redis(arguments[0])
              .namespace(Rig.NAMESPACE)
              .heartbeat(Duration.ofMillis(1))
              .build()) {
        long[] before = usageAfter(node, WARM_UP);
        long[] after = usageAfter(node, WARM_UP + ATTEMPTS);
        for (int i = 0; i < before.length; i++) {
          System.out.println(after[i] - before[i]);
        }
      }
    }

    /** The least of several readings, since any one may catch an attempt's client still alive. */
    private static long[] usageAfter(TieredCaches node, int failures) {
      long[] least = reading(node, failures);
      for (int i = 1; i < READINGS; i++) {
        long[] next = reading(node, failures + i);
        Arrays.setAll(least, kind -> Math.min(least[kind], next[kind]));
      }
      return least;
    }

    private static long[] reading(TieredCaches node, int failures) {
      eventually()
          .atMost(Duration.ofMinutes(1))
          .until(() -> node.stats().redisFailures() >= failures);
      var system = (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
      System.gc();
      System.runFinalization(); // Netty's timers have finalizers.
      System.gc();
      return new long[] {
        ManagementFactory.getThreadMXBean().getThreadCount(),
        system.getOpenFileDescriptorCount(),
        ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getCollectionUsage() != null)
            .mapToLong(pool -> pool.getCollectionUsage().getUsed())
            .sum()
      };
    }
  }
}
