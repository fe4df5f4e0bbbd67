package io.l1l2.it.history;

import io.l1l2.cache.Target;
import io.l1l2.cache.TieredCaches;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Waits for the nodes to get well by themselves, and reports those that do not. */
final class Recovery {
  /** Counted in polls of 10 ms or more, so that a slow machine gets longer than a minute. */
  private static final int POLLS = 6000;

  /** After this many the writers rest, or on a slow machine the queues might never be empty. */
  private static final int POLLS_UNDER_WRITES = 200;

  /** Ends a run that has found something, at its next wait. */
  static final class Abandoned extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  private final Fleet fleet;
  private final Findings findings;
  private long polls;

  Recovery(Fleet fleet) {
    this.fleet = fleet;
    findings = fleet.checker.findings;
  }

  /** Until each node has had a heartbeat from now on, with breakers closed and nothing queued. */
  void awaitWell() {
    awaitWell(everyNode());
  }

  void awaitWell(Set<Integer> nodes) {
    long since = System.nanoTime();
    Set<Integer> unwell = new TreeSet<>(nodes);
    await(
        () -> "these nodes to get well: " + unwell.stream().map(this::describe).toList(),
        () -> {
          unwell.removeIf(node -> fleet.health(node).isWellSince(since));
          return unwell.isEmpty();
        });
  }

  /**
   * Until each node has heard of a change in every shard by hint. The probe clears a cache that
   * nobody has; a node passes if its heartbeat then finds nothing to repair.
   */
  void awaitHints() {
    Set<Integer> deaf = everyNode();
    deaf.remove(Fleet.PROBE);
    fleet.writing = false;
    await(
        () -> "hints to reach nodes " + deaf,
        () -> {
          Map<Integer, Long> repaired = new HashMap<>();
          deaf.forEach(node -> repaired.put(node, fleet.health(node).hintsRepaired()));
          TieredCaches probe = fleet.peers.get(Fleet.PROBE).caches;
          if (probe.invalidate(List.of(new Target.Cache("beacon"))).isAcknowledged()) {
            awaitWell(deaf);
            deaf.removeIf(node -> fleet.health(node).hintsRepaired() == repaired.get(node));
          }
          return deaf.isEmpty();
        });
    fleet.writing = true;
  }

  void await(Supplier<String> what, BooleanSupplier done) {
    long start = polls;
    boolean writing = fleet.writing;
    while (!done.getAsBoolean()) {
      if (++polls - start > POLLS) {
        findings.violation("recovery", "waited over a minute for " + what.get());
      } else if (polls - start > POLLS_UNDER_WRITES) {
        fleet.writing = false;
      }
      if (!findings.isEmpty()) {
        throw new Abandoned();
      }
      Pause.millis(10);
    }
    fleet.writing = writing;
  }

  static Set<Integer> everyNode() {
    return IntStream.rangeClosed(0, Child.ID)
        .boxed()
        .collect(Collectors.toCollection(TreeSet::new));
  }

  private String describe(int node) {
    Health health = fleet.health(node);
    return "node %d with %d shards down, %d queued, confirmed as of %s"
        .formatted(node, health.shardsDown(), health.queued(), findings.time(health.confirmed()));
  }
}
