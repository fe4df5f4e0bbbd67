package io.l1l2.it.history;

import io.l1l2.testkit.RedisServer;
import io.l1l2.testkit.RedisTopology;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentSkipListMap;

/** One run of the history checker on one topology. It stops at the first round with a finding. */
final class Run {
  /**
   * Every row, with the three values that are derived from it in Redis, and their claims; in up to
   * 16 shards, head, log and the generations of six caches and the tags; the roster, and the chain
   * of handles.
   */
  private static final int MOST_REDIS_KEYS =
      2 * 4 * (Rows.KEYS + 1) + 16 * (2 + 6 + Rows.TAGS) + 16 + 2 * 5;

  final Topology topology;
  final Checker checker;
  final Map<String, Integer> faultCounts = new ConcurrentSkipListMap<>();

  /** In MiB, over all masters. The slack is for the logs, which grow until they are full. */
  final Trend redisMemory = new Trend(3);

  private final long seed;
  private volatile List<String> lastSteps = List.of();
  private volatile long callingNanos;

  Run(Topology topology, long seed) throws IOException {
    this.topology = topology;
    this.seed = seed;
    Path file = Files.createTempFile("l1l2-rows-", null);
    file.toFile().deleteOnExit();
    checker = new Checker(new Rows(file));
  }

  /** Runs at least this many rounds and for at least this long, unless something is found. */
  void execute(List<Fault> faults, int rounds, Duration length, int asyncReadsPerSecond) {
    var seeds = new SplittableRandom(seed + topology.name().hashCode());
    try (RedisTopology redis = topology.start();
        var fleet = new Fleet(checker, seeds.split())) {
      fleet.connect(redis);
      var nemesis = new Nemesis(redis, fleet, faults, seeds.nextLong(), faultCounts);
      try {
        new Recovery(fleet).awaitWell();
        fleet.startCalls(asyncReadsPerSecond);
        long start = System.nanoTime();
        Pause.millis(1000);
        for (int round = 0;
            checker.findings.isEmpty() && (round < rounds || callingNanos < length.toNanos());
            round++) {
          nemesis.round();
          measure(redis);
          callingNanos = System.nanoTime() - start;
        }
      } catch (Recovery.Abandoned e) {
        // The findings say why.
      } catch (RuntimeException e) {
        checker.findings.violation("the run", "a fault could not be made", Findings.stackOf(e));
      } finally {
        lastSteps = nemesis.lastSteps();
        fleet.networks.forEach(Network::heal);
        fleet.stopCalls();
      }
    }
  }

  int faults() {
    return faultCounts.values().stream().mapToInt(Integer::intValue).sum();
  }

  /** How long the nodes were called, up to the end of the last whole round. */
  Duration length() {
    return Duration.ofNanos(callingNanos);
  }

  /** What was found, with the seed and the faults before it; empty if nothing was. */
  String failure() {
    if (checker.findings.isEmpty()) {
      return "";
    }
    var text = new StringBuilder("The run on %s with seed %d failed.\n".formatted(topology, seed));
    checker.findings.first().forEach(violation -> text.append(violation).append('\n'));
    lastSteps.forEach(step -> text.append("Faults ").append(step).append('\n'));
    return text.toString();
  }

  private void measure(RedisTopology redis) {
    List<RedisServer> masters = redis.masters();
    redisMemory.add(masters.stream().mapToLong(m -> m.infoNumber("used_memory")).sum() / 0x1p20);
    long keys = masters.stream().mapToLong(master -> master.number("DBSIZE")).sum();
    if (keys > MOST_REDIS_KEYS) {
      checker.findings.violation(
          "flat memory", "Redis has %d keys, and %d are needed".formatted(keys, MOST_REDIS_KEYS));
    }
  }
}
