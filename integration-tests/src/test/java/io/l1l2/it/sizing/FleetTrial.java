package io.l1l2.it.sizing;

import static io.l1l2.it.sizing.Sizing.print;

import io.l1l2.cache.Invalidation;
import io.l1l2.cache.Propagation;
import io.l1l2.cache.TieredCache;
import io.l1l2.cache.TieredCaches;
import io.l1l2.cache.TieredCachesBuilder;
import io.l1l2.cache.internal.node.FleetAccess;
import io.l1l2.testkit.RedisServer;
import io.l1l2.testkit.RedisTopology;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * What the roster costs Redis, and how long {@code awaitEverywhere} takes. Two fleets run at once,
 * each on its own Redis and one without the roster, so whatever else the machine does affects both.
 *
 * <p>A wait is timed from the acknowledgement until all nodes have confirmed. They share one JVM,
 * so they take turns on its cores where a real fleet would answer at once.
 */
final class FleetTrial {
  private static final int NODES = 50;
  private static final int CPU_SECONDS = 15;
  private static final int WARM_UP_WAITS = 500;
  private static final int WAITS = 1000;
  private static final String KEY = "flag";

  private FleetTrial() {}

  static void run(String name, Supplier<RedisTopology> start) throws InterruptedException {
    try (var listed = new Group(start.get())) {
      print("%n%d nodes on %s, %s", NODES, Sizing.version(listed.redis), name);
      try (var unlisted = new Group(start.get())) {
        List<Group> both = List.of(listed, unlisted);
        double[] bare = cpuMillis(both, CPU_SECONDS / 3, false);
        for (int i = 0; i < NODES; i++) {
          listed.add(builder -> builder);
          unlisted.add(FleetAccess::unlisted);
        }
        print("  Redis CPU, ms a second       roster    without");
        compare("idle", cpuMillis(both, CPU_SECONDS, false), bare);
        compare("a write every 0.5 s", cpuMillis(both, CPU_SECONDS, true), bare);
        listed.check(NODES);
        unlisted.check(0);
      }
      print("  awaitEverywhere, ms             p50        p99");
      timeWaits("every node has the key", listed);
      listed.caches.forEach(cache -> cache.watch(KEY, "fallback"));
      timeWaits("and a handle on it", listed);
    }
  }

  /** Each group's figure, over the same seconds. */
  private static double[] cpuMillis(List<Group> groups, int seconds, boolean writing)
      throws InterruptedException {
    List<List<RedisServer>> masters = groups.stream().map(group -> group.redis.masters()).toList();
    Thread.sleep(2000);
    long start = System.nanoTime();
    double[] cpu = masters.stream().mapToDouble(Sizing::cpuSeconds).toArray();
    for (int i = 0; i < 2 * seconds; i++) {
      Thread.sleep(500);
      if (writing) {
        groups.forEach(group -> group.caches.get(0).invalidate(KEY));
      }
    }
    double passed = (System.nanoTime() - start) / 1e9;
    Arrays.setAll(cpu, i -> (Sizing.cpuSeconds(masters.get(i)) - cpu[i]) * 1000 / passed);
    return cpu;
  }

  /** Leaves out what each Redis used with no node. */
  private static void compare(String label, double[] cpu, double[] bare) {
    double with = cpu[0] - bare[0];
    double without = cpu[1] - bare[1];
    print("    %-22s %10.2f %10.2f   %+.0f%%", label, with, without, 100 * (with / without - 1));
  }

  /** Times the wait alone, which begins when the write has been acknowledged. */
  private static void timeWaits(String label, Group group) {
    long[] nanos = new long[WAITS];
    for (int i = -WARM_UP_WAITS; i < WAITS; i++) {
      group.caches.forEach(cache -> cache.get(KEY));
      Invalidation write = group.caches.get(Math.floorMod(i, NODES)).invalidate(KEY);
      long start = System.nanoTime();
      Propagation result = write.awaitEverywhere(Duration.ofMinutes(1));
      nanos[Math.max(0, i)] = System.nanoTime() - start;
      if (!result.isComplete() || result.confirmed().size() != NODES) {
        throw new IllegalStateException("Not every node confirmed: " + result);
      }
    }
    Arrays.sort(nanos);
    print("    %-22s %10.2f %10.2f", label, nanos[WAITS / 2] / 1e6, nanos[WAITS * 99 / 100] / 1e6);
  }

  /** A Redis and its nodes. */
  private static final class Group implements AutoCloseable {
    final RedisTopology redis;
    final List<TieredCache<String, String>> caches = new ArrayList<>();
    private final List<TieredCaches> nodes = new ArrayList<>();

    Group(RedisTopology redis) {
      this.redis = redis;
    }

    void add(UnaryOperator<TieredCachesBuilder> settings) {
      TieredCaches node = settings.apply(Sizing.builder(redis)).build();
      nodes.add(node);
      caches.add(node.define("flags", String.class, String.class).build(key -> "on"));
    }

    void check(int inRoster) {
      int listed = nodes.get(0).nodes().size();
      long lost = nodes.stream().filter(node -> node.stats().shardsDown() > 0).count();
      if (listed != inRoster || lost > 0) {
        throw new IllegalStateException(
            "%d nodes are listed, %d should be, and %d have lost Redis. Is the machine busy?"
                .formatted(listed, inRoster, lost));
      }
    }

    @Override
    public void close() {
      try (redis) {
        nodes.parallelStream().forEach(TieredCaches::close);
      }
    }
  }
}
