package io.l1l2.bench.suite;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.CommandLineOptions;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;

/** Runs JMH, with a fresh JVM for each entrant. */
public final class Forks {
  /** The system property that gives a fork the port of the suite's Redis. */
  public static final String REDIS_PORT = "l1l2.bench.redisPort";

  /** The same for the port of a relay that delays it. */
  public static final String DELAYED_PORT = "l1l2.bench.delayedPort";

  private final int redisPort;
  private final int delayedPort;
  private final CommandLineOptions overrides;

  Forks(int redisPort, int delayedPort, CommandLineOptions overrides) {
    this.delayedPort = delayedPort;
    this.redisPort = redisPort;
    this.overrides = overrides;
  }

  /** Runs what JMH's own arguments select, with JMH's own output. */
  void runPlain() throws RunnerException {
    new Runner(options(List.of()).build()).run();
  }

  /** Returns the figures by heading. Throws if the benchmark's own checks fail. */
  Map<String, Figure> run(Case subject, Entrant entrant, Pace pace, Path log)
      throws RunnerException {
    boolean timed = subject.score().equals(Metric.TIME);
    TimeValue length = TimeValue.milliseconds(pace.millis());
    ChainedOptionsBuilder options =
        options(Stream.concat(subject.jvmOptions.stream(), entrant.jvmOptions().stream()).toList())
            .include(Pattern.quote(subject.benchmark.getName() + "." + entrant.method()) + "$")
            .mode(timed ? Mode.AverageTime : Mode.Throughput)
            .timeUnit(timed ? TimeUnit.NANOSECONDS : TimeUnit.SECONDS)
            .threads(subject.threads)
            .warmupIterations(overrides.getWarmupIterations().orElse(pace.warmUps()))
            .warmupTime(overrides.getWarmupTime().orElse(length))
            .measurementIterations(overrides.getMeasurementIterations().orElse(pace.measurements()))
            .measurementTime(overrides.getMeasurementTime().orElse(length))
            .output(log.toString());
    subject.parameters.forEach(options::param);
    entrant.parameters().forEach(options::param);

    RunResult result = new Runner(options.build()).runSingle();
    Map<String, Figure> figures = new HashMap<>();
    figures.put(subject.score().heading(), Figure.of(result.getPrimaryResult().getStatistics()));
    result
        .getSecondaryResults()
        .forEach((heading, reading) -> figures.put(heading, Figure.of(reading.getStatistics())));
    return figures;
  }

  private ChainedOptionsBuilder options(List<String> jvmOptions) {
    List<String> jvm =
        new ArrayList<>(
            List.of(
                "-Xms2g",
                "-Xmx2g",
                "-XX:+AlwaysPreTouch",
                "-XX:+UseG1GC",
                // Otherwise 64 busy threads starve the compiler, and the warm-up takes a minute.
                "-XX:ThreadPriorityPolicy=1",
                "-XX:CompilerThreadPriority=-15",
                "-Djmh.shutdownTimeout=1",
                "-Dorg.jboss.logging.provider=slf4j",
                "-D" + REDIS_PORT + "=" + redisPort,
                "-D" + DELAYED_PORT + "=" + delayedPort));
    jvm.addAll(jvmOptions);
    jvm.addAll(overrides.getJvmArgsPrepend().orElse(List.of()));
    return new OptionsBuilder()
        .parent(overrides)
        .forks(overrides.getForkCount().orElse(1))
        .jvmArgsPrepend(jvm.toArray(String[]::new))
        .addProfiler(Readings.class)
        .shouldFailOnError(true);
  }
}
