package io.l1l2.bench;

import com.sun.management.OperatingSystemMXBean;
import io.l1l2.bench.contender.Product;
import io.l1l2.bench.contender.Role;
import io.l1l2.bench.suite.Case;
import io.l1l2.bench.suite.Entrant;
import io.l1l2.bench.suite.Group;
import io.l1l2.bench.suite.Metric;
import io.l1l2.bench.suite.Pace;
import io.l1l2.bench.suite.Readings;
import io.l1l2.bench.suite.Target;
import io.l1l2.cache.TieredCache;
import io.l1l2.cache.TieredCaches;
import io.l1l2.cache.TieredCachesBuilder;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.TearDown;

/**
 * What a node costs whose caches nobody uses any more. Each has loaded one key and served it a few
 * hundred times. The processor time is the whole JVM's, and the heap is the node's with its meters.
 */
@SuppressWarnings("NullAway.Init")
public class IdleCaches extends Fleet {
  private static final Metric CPU = Metric.cost("% of a core");
  private static final Metric HEAP = Metric.cost("heap MB");

  public static final List<Group> GROUPS =
      List.of(
          Group.of(
              "idle",
              "Idle caches",
              List.of(HEAP),
              idle("10,000 caches", false),
              idle("10,000 caches with a meter registry", true).skipInQuickMode()));

  private static final int READS = 200;
  private static final Duration HOT_KEYS_FADE = Duration.ofSeconds(30);

  @Param("10000")
  public int caches;

  @Param("false")
  public boolean meters;

  private TieredCaches node;
  private double heapBytes;
  private long cpuBefore;
  private long startedAt;

  private static Case idle(String label, boolean meters) {
    return new Case(label, IdleCaches.class)
        .with("meters", meters)
        .pace(new Pace(6, 6, 5_000)) // An iteration spans one round of sweeping.
        .measuresHeap()
        .headline(CPU)
        .run(new Entrant("l1l2", Role.OURS, "rest", Map.of()))
        .expect(Target.atMost(2, CPU), Target.atMost(100, HEAP));
  }

  @Override
  protected void start() {
    heapBytes = -Footprint.usedHeap();
    TieredCachesBuilder settings =
        TieredCaches.builder().redis(spec(0).redisUri()).namespace("bench");
    node = (meters ? settings.meterRegistry(new SimpleMeterRegistry()) : settings).build();
    for (int i = 0; i < caches; i++) {
      TieredCache<String, Product> cache =
          node.define("tenant-" + i, String.class, Product.class).build(key -> source.load());
      for (int read = 0; read < READS; read++) {
        check(cache.get("plan") != null, "A read found nothing");
      }
    }
    long end = System.nanoTime() + HOT_KEYS_FADE.toNanos();
    while (end - System.nanoTime() > 0) {
      LockSupport.parkNanos(end - System.nanoTime());
    }
    heapBytes += Footprint.usedHeap(); // Only here, since a collection leaves the JVM work to do.
  }

  @TearDown
  public void closeNode() {
    check(node.caches().size() == caches, "Caches have gone"); // Not sooner: listing takes work.
    node.close();
  }

  @Override
  protected void prepare() {
    cpuBefore = cpuNanos();
    startedAt = System.nanoTime();
  }

  @Override
  protected void conclude() {
    Readings.report(CPU, 100.0 * (cpuNanos() - cpuBefore) / (System.nanoTime() - startedAt));
    Readings.report(HEAP, heapBytes / 1e6);

    check(node.stats().shardsDown() == 0, "The node has lost Redis");
  }

  /** Lets the time pass. */
  @Benchmark
  public void rest() throws InterruptedException {
    Thread.sleep(100);
  }

  private static long cpuNanos() {
    return ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getProcessCpuTime();
  }
}
