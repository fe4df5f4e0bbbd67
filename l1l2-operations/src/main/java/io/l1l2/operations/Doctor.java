package io.l1l2.operations;

import static io.l1l2.operations.Finding.Status.FAIL;
import static io.l1l2.operations.Finding.Status.OK;
import static io.l1l2.operations.Finding.Status.UNKNOWN;
import static io.l1l2.operations.Finding.Status.WARN;

import io.l1l2.bus.Script;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;

/** Checks one master against what l1l2 needs. It writes nothing. */
final class Doctor {
  /** Without flags, so that a server older than 7.0 runs it too. */
  private static final String VERSION =
      "-- l1l2 version\nreturn {redis.VALKEY_VERSION or '', redis.REDIS_VERSION or ''}";

  /** Flagged as the heartbeat is, so that a server refuses both or neither. */
  private static final String WRITABLE =
      "#!lua flags=allow-oom\n-- l1l2 writable\nredis.call('TIME') return {}";

  private static final String RIGHTS = Script.resource(Doctor.class, "rights");
  private static final int SAMPLES = 15;

  private final ShardReader redis;
  private final String server;
  private final boolean cluster;
  private final Duration nodesTimeout;

  Doctor(ShardReader redis, boolean cluster, Duration nodesTimeout) {
    this.redis = redis;
    server = redis.server();
    this.cluster = cluster;
    this.nodesTimeout = nodesTimeout;
  }

  List<Finding> examine() {
    List<Finding> findings = new ArrayList<>();
    findings.add(attempt("connection", this::connection));
    if (findings.get(0).status() == OK) {
      findings.add(attempt("version", this::version));
    }
    if (findings.stream().allMatch(finding -> finding.status() == OK)) {
      findings.add(attempt("rights", this::rights));
      findings.add(attempt("writes", this::writes));
      findings.addAll(settings());
      findings.add(attempt("latency", this::latency));
    }
    return findings;
  }

  private Finding attempt(String check, Supplier<Verdict> test) {
    try {
      return test.get().of(server, check);
    } catch (IllegalStateException e) {
      return new Finding(server, check, FAIL, String.valueOf(e.getMessage()));
    }
  }

  private Verdict connection() {
    redis.load(VERSION);
    if (!cluster && redis.isInCluster()) {
      return new Verdict(FAIL, "The server is part of a Cluster: use a redis-cluster:// URI.");
    }
    redis.run(VERSION, List.of());
    return new Verdict(OK, "The server runs scripts on the namespace's keys.");
  }

  private Verdict version() {
    List<String> versions = redis.run(VERSION, List.of());
    if (!versions.get(0).isEmpty()) {
      return new Verdict(OK, "Valkey " + versions.get(0));
    }
    // Scripts are told the version since 7.0.
    return versions.get(1).isEmpty()
        ? new Verdict(FAIL, "The server is too old: l1l2 needs Redis 7.0 or later.")
        : new Verdict(OK, "Redis " + versions.get(1));
  }

  private Verdict rights() {
    List<String> missing = redis.run(RIGHTS, List.of("e:cache:key"), cluster);
    return missing.isEmpty()
        ? new Verdict(OK, "The user may run what a cache needs.")
        : new Verdict(
            FAIL,
            "The user may not run %s on the namespace's keys and channels."
                .formatted(String.join(", ", missing)));
  }

  private Verdict writes() {
    redis.run(WRITABLE, List.of());
    return new Verdict(OK, "The server takes writes.");
  }

  private List<Finding> settings() {
    try {
      var settings = new ServerSettings(redis.info());
      return List.of(
          settings.eviction().of(server, "eviction"),
          settings.persistence().of(server, "persistence"),
          settings.replication().of(server, "replication"));
    } catch (IllegalStateException e) {
      var unknown = new Verdict(UNKNOWN, "This needs +info, which caching does not.");
      var failed = new Verdict(UNKNOWN, String.valueOf(e.getMessage()));
      return List.of("eviction", "persistence", "replication").stream()
          .map(check -> (failed.detail().contains("NOPERM") ? unknown : failed).of(server, check))
          .toList();
    }
  }

  private Verdict latency() {
    long[] nanos = new long[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
      long start = System.nanoTime();
      redis.run(VERSION, List.of());
      nanos[i] = System.nanoTime() - start;
    }
    Arrays.sort(nanos);
    long median = nanos[SAMPLES / 2];
    long slowest = nanos[SAMPLES - 1];
    long timeout = nodesTimeout.toNanos();
    return new Verdict(
        median > timeout ? FAIL : slowest > timeout || median > timeout / 2 ? WARN : OK,
        String.format(
            Locale.ROOT,
            "%.1f ms at the median and %.1f ms at most, from here. A node waits %d ms.",
            median / 1e6,
            slowest / 1e6,
            nodesTimeout.toMillis()));
  }
}
