package io.l1l2.it.history;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The command behind {@code scripts/soak}: runs topologies side by side, and prints Markdown. */
public final class Soak {
  /** With the blocking readers, three topologies check over 100 million reads in ten minutes. */
  private static final int ASYNC_READS_PER_SECOND = 60_000;

  private static final int SAMPLES = 30;

  private final List<Run> runs = new ArrayList<>();
  private final Trend heap = new Trend(3);
  private final Trend threads = new Trend(20);

  private Soak() {}

  /** Takes a topology or "all", minutes, a seed, and optionally the names of the faults to use. */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    var length = Duration.ofMillis((long) (Double.parseDouble(arguments[1]) * 60_000));
    long seed = Long.parseLong(arguments[2]);
    List<Fault> chosen = Stream.of(arguments).skip(3).map(Fault::valueOf).toList();
    var soak = new Soak();
    for (Topology topology : Topology.values()) {
      if (arguments[0].equals("all") || arguments[0].equals(topology.toString())) {
        soak.runs.add(new Run(topology, seed));
      }
    }
    System.err.println("Seed " + seed);
    soak.execute(length, chosen);
    soak.report(seed);
    System.exit(soak.passed() ? 0 : 1);
  }

  private void execute(Duration length, List<Fault> chosen) throws InterruptedException {
    var ended = new CountDownLatch(runs.size());
    for (Run run : runs) {
      List<Fault> faults = chosen.isEmpty() ? Fault.possibleOn(run.topology) : chosen;
      Runnable task =
          () -> {
            try {
              run.execute(faults, Math.max(1, chosen.size()), length, ASYNC_READS_PER_SECOND);
            } catch (RuntimeException | Error e) {
              run.checker.findings.violation("the run", Findings.stackOf(e));
            } finally {
              System.err.print(run.failure());
              ended.countDown();
            }
          };
      new Thread(task, "history-" + run.topology).start();
    }
    long start = System.nanoTime();
    while (!ended.await(Math.max(10_000, length.toMillis() / SAMPLES), TimeUnit.MILLISECONDS)) {
      if (ended.getCount() == runs.size()) {
        System.gc();
        heap.add(heapAfterGc() / 0x1p20);
        threads.add(ManagementFactory.getThreadMXBean().getThreadCount());
      }
      System.err.printf(
          Locale.ROOT,
          "%4d s: %,d reads, %d faults, %d violations, %d failed reads%n",
          TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - start),
          total(run -> run.checker.staleness.reads()),
          total(Run::faults),
          total(run -> run.checker.findings.violations()),
          total(run -> run.checker.findings.failedReads()));
    }
  }

  private static long heapAfterGc() {
    return ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pool -> pool.getType() == MemoryType.HEAP)
        .mapToLong(pool -> pool.getCollectionUsage().getUsed())
        .sum();
  }

  private boolean passed() {
    return !heap.grew()
        && !threads.grew()
        && runs.stream().allMatch(run -> run.failure().isEmpty() && !run.redisMemory.grew());
  }

  private void report(long seed) {
    row("Seed " + seed, run -> run.topology.toString(), "Total");
    System.out.println("|---" + "|--:".repeat(runs.size() + 1) + "|");
    row("Seconds", run -> "" + run.length().toSeconds(), "");
    count("Checked reads", run -> run.checker.staleness.reads());
    count("Of those, behind the source", run -> run.checker.staleness.outdatedReads());
    count("Checked reads of rows in derived values", run -> run.checker.carriedRows.sum());
    count("Loads begun while P5 applied", run -> run.checker.loads.judged());
    count("Confirmations of a write by a node", run -> run.checker.confirmations.sum());
    count(
        "Complete waits for every node",
        run -> run.checker.completeWaits.values().stream().mapToLong(Long::longValue).sum());
    for (Writer.Kind kind : Writer.Kind.values()) {
      String call = kind.name().toLowerCase(Locale.ROOT);
      count(
          "- after " + call.replace('_', ' '),
          run -> run.checker.completeWaits.getOrDefault(call, 0L));
    }
    count("Of those, with a node waited out", run -> run.checker.waitsForSilentNodes.sum());
    count("Violations", run -> run.checker.findings.violations());
    count("Failed reads", run -> run.checker.findings.failedReads());
    count("Calls that an injected Error ended", run -> run.checker.struckCalls.sum());
    row("Redis memory, MiB", run -> run.redisMemory.toString(), "");
    row("Heap after GC, MiB", run -> "", heap.toString());
    row("Threads", run -> "", threads.toString());
    count("Faults", Run::faults);
    runs.stream()
        .flatMap(run -> run.faultCounts.keySet().stream())
        .distinct()
        .sorted()
        .forEach(fault -> count("- " + fault, run -> run.faultCounts.getOrDefault(fault, 0)));
    System.out.println(passed() ? "\nPassed." : "\nFailed.");
  }

  private void count(String title, ToLongFunction<Run> figure) {
    row(title, run -> grouped(figure.applyAsLong(run)), grouped(total(figure)));
  }

  private void row(String title, Function<Run, String> cell, String total) {
    String cells = runs.stream().map(cell).collect(Collectors.joining(" | "));
    System.out.println("| " + title + " | " + cells + " | " + total + " |");
  }

  private long total(ToLongFunction<Run> figure) {
    return runs.stream().mapToLong(figure).sum();
  }

  private static String grouped(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }
}
