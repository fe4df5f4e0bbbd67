package io.l1l2.it.history;

import io.l1l2.cache.Invalidation;
import io.l1l2.cache.NodeInfo;
import io.l1l2.cache.Propagation;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Calls {@code awaitEverywhere} for some of the writes, on threads of its own so that the writers
 * go on. Straight after each wait it reads on every node, since that is when an old value would
 * show.
 */
final class Waits {
  /**
   * Most waits give up on a silent node, so that they end while the others are still catching up.
   */
  private static final Duration BRIEF = Duration.ofMillis(100);

  private static final Duration PAST_LOCAL_TTL = Duration.ofSeconds(7);
  private static final int AT_ONCE = 4;

  private final Checker checker;
  private final List<Peer> peers;
  private final List<Handles> handles;
  private final Semaphore brief = new Semaphore(AT_ONCE);
  private final Semaphore patient = new Semaphore(AT_ONCE);
  private final Semaphore rare = new Semaphore(AT_ONCE);
  private final Executor threads =
      Executors.newCachedThreadPool(
          task -> {
            var thread = new Thread(task, "history-wait");
            thread.setDaemon(true);
            return thread;
          });

  Waits(Checker checker, List<Peer> peers, List<Handles> handles) {
    this.checker = checker;
    this.peers = peers;
    this.handles = handles;
  }

  /**
   * Takes any write, queued ones too. It prefers the rare kinds, and those that concern handles.
   */
  void offer(Write write, Invalidation outcome, List<Integer> keys) {
    var random = ThreadLocalRandom.current();
    if (keys.size() == 1 && Collections.disjoint(keys, Handles.KEYS) && random.nextInt(8) != 0) {
      return;
    }
    boolean isRare = write.call.equals("tag") || write.call.equals("clear");
    boolean isPatient = isRare || random.nextInt(3) == 0;
    Semaphore turns = isRare ? rare : isPatient ? patient : brief;
    if (turns.tryAcquire()) {
      threads.execute(
          () -> {
            try {
              await(write, outcome, isPatient ? PAST_LOCAL_TTL : BRIEF);
              readBack(keys.get(ThreadLocalRandom.current().nextInt(keys.size())));
            } catch (RuntimeException | Error e) {
              checker.findings.violation("the run", "a wait failed", Findings.stackOf(e));
            } finally {
              turns.release();
            }
          });
    }
  }

  boolean isIdle() {
    return Stream.of(brief, patient, rare).allMatch(turns -> turns.availablePermits() == AT_ONCE);
  }

  private void await(Write write, Invalidation outcome, Duration timeout) {
    Propagation result = outcome.awaitEverywhere(timeout);
    checker.staleness.awaited(
        write,
        System.nanoTime(),
        result.isComplete(),
        idsOf(result.confirmed()),
        idsOf(result.waitedOut()));
    checker.confirmations.add(result.confirmed().size());
    if (result.isComplete()) {
      checker.completeWaits.merge(write.call, 1L, Long::sum);
    }
    if (result.isComplete() && !result.waitedOut().isEmpty()) {
      checker.waitsForSilentNodes.increment();
    }
  }

  private void readBack(int key) {
    handles.forEach(Handles::readAll);
    for (Peer peer : peers) {
      Writer.readBack(checker, peer, "get after awaitEverywhere", key, ThreadLocalRandom.current());
    }
  }

  /** Leaves out the stand-in for unlisted nodes. */
  private static Set<Integer> idsOf(List<NodeInfo> nodes) {
    return nodes.stream()
        .map(NodeInfo::name)
        .filter(name -> name.matches("\\d"))
        .map(Integer::valueOf)
        .collect(Collectors.toSet());
  }
}
