package io.l1l2.bench.suite;

import io.l1l2.testkit.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.openjdk.jmh.runner.BenchmarkException;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.CommandLineOptionException;

/** The entry point of {@code scripts/bench}. It fails if a benchmark fails, not if it loses. */
public final class Suite {
  private static final Path OUTPUT = Path.of("jmh", "target", "bench");
  private static final Page REPORT = new Page(OUTPUT.resolve("report.md"));
  private static final Page DOCS = new Page(Path.of("docs", "benchmarks.md"));

  private final Arguments arguments;
  private final Forks forks;
  private final long startedAt = System.nanoTime();
  private final int total;
  private int done;

  private Suite(Arguments arguments, Forks forks) {
    this.arguments = arguments;
    this.forks = forks;
    total =
        arguments.groups().stream()
            .flatMap(group -> group.cases().stream())
            .mapToInt(subject -> arguments.entrants(subject).size())
            .sum();
  }

  public static void main(String[] words) throws IOException, RunnerException {
    if (List.of(words).contains("--help")) {
      System.out.print(Arguments.usage());
      return;
    }
    try {
      System.exit(run(Arguments.parse(List.of(words))) ? 0 : 1);
    } catch (IllegalArgumentException | CommandLineOptionException e) {
      System.err.print(e.getMessage() + "\n\n" + Arguments.usage());
      System.exit(2);
    }
  }

  private static boolean run(Arguments arguments) throws IOException, RunnerException {
    try (RedisServer redis = RedisServer.start();
        var relay = new DelayRelay(redis.port())) {
      var forks = new Forks(redis.port(), relay.port(), arguments.jmh());
      if (!arguments.jmh().getIncludes().isEmpty()) {
        forks.runPlain();
        return true;
      }
      return new Suite(arguments, forks).runGroups(Platform.describe(redis.info("redis_version")));
    }
  }

  private boolean runGroups(String platform) throws IOException, RunnerException {
    if (total == 0) {
      throw new IllegalArgumentException("--quick or --only leaves no case of these groups.");
    }
    Files.createDirectories(OUTPUT.resolve("logs"));
    boolean passed = true;
    for (Group group : arguments.groups()) {
      List<Outcome> outcomes = new ArrayList<>();
      for (Case subject : group.cases()) {
        if (!arguments.entrants(subject).isEmpty()) {
          outcomes.add(runCase(group, subject));
        }
      }
      if (outcomes.isEmpty()) {
        continue;
      }
      System.out.printf(
          "%n## %s%n%n%s%n",
          group.title(), Tables.figures(group, outcomes) + Tables.targets(outcomes));
      String conditions = "`" + command(group) + "` on " + platform;
      REPORT.write(group, outcomes, conditions);
      if (arguments.docs()) {
        DOCS.write(group, outcomes, conditions);
      }
      passed &= outcomes.stream().noneMatch(Outcome::hasFailure);
    }
    System.out.println("Tables, charts and JMH's logs are in " + OUTPUT + ".");
    return passed;
  }

  private String command(Group group) {
    List<String> words = new ArrayList<>(List.of("scripts/bench", group.name()));
    words.addAll(arguments.modifiers());
    return String.join(" ", words);
  }

  private Outcome runCase(Group group, Case subject) throws RunnerException {
    var outcome = new Outcome(subject, new LinkedHashMap<>());
    Pace pace = arguments.quick() ? subject.pace.quick() : subject.pace;
    for (Entrant entrant : arguments.entrants(subject)) {
      String name = group.name() + ", " + subject.label + ": " + entrant.label();
      Path log = OUTPUT.resolve("logs").resolve(name.replaceAll("\\W+", "-") + ".log");
      long seconds = Duration.ofNanos(System.nanoTime() - startedAt).toSeconds();
      System.out.printf(
          "[%d/%d, %d:%02d] %s ... ", ++done, total, seconds / 60, seconds % 60, name);
      try {
        outcome.figures().put(entrant, forks.run(subject, entrant, pace, log));
        System.out.println(Tables.result(outcome, entrant));
      } catch (RunnerException e) {
        if (!(e.getCause() instanceof BenchmarkException failure)) {
          throw e; // JMH itself could not run, as when another run holds its lock.
        }
        outcome.figures().put(entrant, Map.of());
        System.out.println("FAILED: " + reason(failure) + " (see " + log + ")");
      }
    }
    return outcome;
  }

  /** JMH attaches what a fork threw as suppressed. */
  private static Throwable reason(BenchmarkException failure) {
    return Stream.of(failure.getSuppressed()).findFirst().orElse(failure);
  }
}
