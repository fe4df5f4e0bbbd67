package io.l1l2.demo;

import static java.util.stream.Collectors.joining;

import io.l1l2.cache.Invalidation;
import io.l1l2.cache.NodeInfo;
import io.l1l2.cache.Propagation;
import io.l1l2.testkit.ChildJvm;
import io.l1l2.testkit.FaultProxy;
import io.l1l2.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;

/** Puts three nodes through a series of faults, and prints what it measures at each step. */
public final class Demo {
  private static final String FLAG = FlagTable.NAMES.get(0);
  private static final Duration STEP = Duration.ofSeconds(2);
  private static final Duration OUTAGE = Duration.ofSeconds(7);
  private static final Duration GIVE_UP = Duration.ofSeconds(20);
  private static final long POLL_NANOS = 200_000;

  private final FlagTable table;
  private final List<Service> nodes;
  private final Traffic traffic;
  private final ExecutorService threads;
  private int steps;
  private long readsBefore;
  private long loadsBefore;

  private Demo(FlagTable table, List<Service> nodes, Traffic traffic, ExecutorService threads) {
    this.table = table;
    this.nodes = nodes;
    this.traffic = traffic;
    this.threads = threads;
  }

  /** Ends with an exception, and so a non-zero exit code, if a read fails or a node stays wrong. */
  public static void main(String[] args) throws InterruptedException {
    System.out.printf(
        """
        Three nodes (A, B, C) read %d feature flags through l1l2, with default settings.
        They share one Redis and one source, a table that takes 1 ms a query.
        Each node has one reading thread, which pauses between bursts: this is no benchmark.
        """,
        FlagTable.NAMES.size());
    var table = new FlagTable();
    ExecutorService threads = Executors.newCachedThreadPool();
    try (var redis = RedisServer.start();
        var linkOfC = FaultProxy.to(redis.port());
        var a = new Service("A", redis.uri(), table);
        var b = new Service("B", redis.uri(), table);
        var c = new Service("C", linkOfC.uri(), table);
        var traffic = new Traffic(List.of(a, b, c), threads)) {
      new Demo(table, List.of(a, b, c), traffic, threads).run(redis, linkOfC);
    } finally {
      threads.shutdownNow();
    }
    System.out.println("\nNo read failed, and after each step A, B and C had every flag right.");
  }

  private void run(RedisServer redis, FaultProxy linkOfC) throws InterruptedException {
    step(
        "Cold start",
        "One node loads each flag; the others get it from Redis.",
        STEP,
        () ->
            time("every node warm after", System.nanoTime(), node -> node.wrongFlags().isEmpty()));
    step("Steady state", "Every read is answered inside its own process.", STEP, () -> {});
    step("A flips a flag", "A Pub/Sub message tells B and C.", STEP, this::flip);
    step(
        "A flips the flag, and waits for the fleet",
        "Each node in the roster confirms that the old value is gone.",
        STEP,
        this::flipEverywhere);
    step(
        "C loses all Pub/Sub messages, and A flips the flag again",
        "C finds the change in Redis's change log at its next heartbeat (every 250 ms).",
        STEP,
        () -> {
          linkOfC.dropMessages();
          flip();
        });
    linkOfC.heal();
    step(
        "Redis is killed, and A flips the flag again",
        "Nothing can tell B and C. After 5 s without word from Redis they ask the source.",
        OUTAGE,
        () -> {
          redis.kill();
          flip();
        });
    step(
        "Redis restarts, empty",
        "The nodes reconnect by themselves, and A replays its invalidation.",
        STEP.multipliedBy(2),
        () -> {
          redis.restart();
          time("back on Redis after", System.nanoTime(), Demo::isAttached);
        });
    step("A flips the flag once more", "All is as before the outage.", STEP, this::flip);
    try (var d = ChildJvm.start(Bystander.class, "D", redis.uri())) {
      d.receive();
      d.pause();
      step(
          "A fourth node, D, joins and is frozen with SIGSTOP. A flips the flag and waits for the fleet",
          "D is waited out for 5 s, as is any node that may still be unlisted after the restart.",
          STEP,
          this::flipEverywhere);
      showRoster();
    }
  }

  /** Does the action under load, lets the rest of the time pass, then checks every flag. */
  private void step(String title, String expectation, Duration length, Runnable action)
      throws InterruptedException {
    System.out.printf("%n%d. %s%n   %s%n", ++steps, title, expectation);
    long start = System.nanoTime();
    action.run();
    TimeUnit.NANOSECONDS.sleep(start + length.toNanos() - System.nanoTime());
    long reads = traffic.reads();
    long loads = table.loads();
    double seconds = (System.nanoTime() - start) / 1e9;
    report("reads a second", "%,.0f", (reads - readsBefore) / seconds);
    report("source loads", "%,d in %.1f s", loads - loadsBefore, seconds);
    readsBefore = reads;
    loadsBefore = loads;
    for (Service node : nodes) {
      List<String> wrong = node.wrongFlags();
      if (!wrong.isEmpty()) {
        throw new IllegalStateException("Node " + node.name + " is wrong about " + wrong);
      }
    }
  }

  private void flip() {
    long start = System.nanoTime();
    Invalidation invalidation = nodes.get(0).flip(FLAG);
    report("invalidation", "%s", invalidation);
    time("every node right after", start, node -> node.isRight(FLAG));
  }

  private void flipEverywhere() {
    long start = System.nanoTime();
    Propagation result = nodes.get(0).flip(FLAG).awaitEverywhere(GIVE_UP);
    report("in force everywhere", "after %,.1f ms", (System.nanoTime() - start) / 1e6);
    report("confirmed", "%s", result.confirmed().stream().map(NodeInfo::name).toList());
    report("waited out", "%s", result.waitedOut().stream().map(NodeInfo::name).toList());
    if (!result.isComplete() || !nodes.stream().allMatch(node -> node.isRight(FLAG))) {
      throw new IllegalStateException("The flip is not in force everywhere: " + result);
    }
  }

  private void showRoster() {
    System.out.printf("%n%d. The roster, as A sees it%n", ++steps);
    for (NodeInfo node : nodes.get(0).roster()) {
      report(
          node.name(),
          "last contact %.1f s ago, changes behind: %d",
          node.sinceContact().toMillis() / 1e3,
          node.changesBehind());
    }
  }

  private static boolean isAttached(Service node) {
    return node.link().shardsDown() == 0 && node.link().queuedInvalidations() == 0;
  }

  /** Watches all nodes at once, and reports how long each took to meet the condition. */
  private void time(String label, long start, Predicate<Service> condition) {
    record Timing(String node, double millis) {}
    List<CompletableFuture<Timing>> watchers =
        nodes.stream()
            .map(
                node ->
                    CompletableFuture.supplyAsync(
                        () -> new Timing(node.name, millisUntil(node, condition, start)), threads))
            .toList();
    List<Timing> timings = watchers.stream().map(CompletableFuture::join).toList();
    report(
        label,
        "%,.1f ms  (%s)",
        timings.stream().mapToDouble(Timing::millis).max().orElseThrow(),
        timings.stream()
            .map(timing -> String.format(Locale.ROOT, "%s %,.1f", timing.node(), timing.millis()))
            .collect(joining(", ")));
  }

  private static double millisUntil(Service node, Predicate<Service> condition, long start) {
    while (!condition.test(node)) {
      if (System.nanoTime() - start > GIVE_UP.toNanos()) {
        throw new IllegalStateException(
            "Node %s has not caught up in %d s".formatted(node.name, GIVE_UP.toSeconds()));
      }
      LockSupport.parkNanos(POLL_NANOS);
    }
    return (System.nanoTime() - start) / 1e6;
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private static void report(String label, String format, Object... values) {
    System.out.printf("     %-24s%s%n", label, String.format(Locale.ROOT, format, values));
  }
}
