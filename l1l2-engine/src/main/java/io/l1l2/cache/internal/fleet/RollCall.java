package io.l1l2.cache.internal.fleet;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.l1l2.bus.NodeClock;
import io.l1l2.cache.NodeInfo;
import io.l1l2.cache.Propagation;
import io.l1l2.cache.internal.concurrent.Lifecycle;
import io.l1l2.cache.internal.concurrent.NodeThreads;
import io.l1l2.cache.internal.model.Times;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One wait for all nodes, on its caller's thread. It asks them to confirm a write, and asks again
 * until each node in the roster has, or has been silent for its {@code localTtl}. By then that node
 * trusts nothing from before the write, which is P3.
 */
final class RollCall {

  private final Correspondence.Question question;
  private final Supplier<CompletableFuture<List<NodeInfo>>> rosters;
  private final @Nullable String ownId;
  private final NodeClock clock;
  private final long startedAt;
  private final long relistingTime;
  private final Set<String> confirmed = new HashSet<>();

  /** When each node last said that it is alive but not ready. */
  private final Map<String, Long> heardAt = new HashMap<>();

  /** The latest roster. */
  private @Nullable List<NodeInfo> roster;

  private long rosterAskedAt;
  private int subscribers;

  /**
   * The write must have been acknowledged. In {@code relistingTime} a live node renews its line. An
   * unlisted node has no {@code ownId}.
   */
  RollCall(
      Correspondence.Question question,
      Supplier<CompletableFuture<List<NodeInfo>>> rosters,
      @Nullable String ownId,
      long relistingTime,
      NodeClock clock) {
    this.question = question;
    this.rosters = rosters;
    this.ownId = ownId;
    this.relistingTime = relistingTime;
    this.clock = clock;
    startedAt = clock.real();
  }

  /** Runs until the write is everywhere, the deadline has passed, or the node has closed. */
  void run(long deadline, Lifecycle lifecycle) throws InterruptedException {
    do {
      long askAgainAt = clock.real() + Correspondence.ASK_EVERY;
      ask(deadline);
      long until = Times.earlier(askAgainAt, deadline);
      while (!isComplete() && until - clock.real() > 0) {
        Letter answer =
            question.answers.poll(Math.min(until - clock.real(), NodeThreads.TICK), NANOSECONDS);
        for (; answer != null; answer = question.answers.poll()) {
          take(answer);
        }
      }
    } while (!isComplete() && deadline - clock.real() > 0 && !lifecycle.isClosed());
  }

  private void ask(long deadline) throws InterruptedException {
    long askedAt = clock.real();
    CompletableFuture<Integer> sent = question.send();
    CompletableFuture<List<NodeInfo>> read = rosters.get();
    try {
      subscribers = sent.get(deadline - clock.real(), NANOSECONDS);
      roster = read.get(deadline - clock.real(), NANOSECONDS);
      rosterAskedAt = askedAt;
    } catch (ExecutionException | TimeoutException e) {
      // The bus reports the fault. The last roster stands, and with none the result is incomplete.
    }
  }

  private void take(Letter answer) {
    if (answer.kind() == Letter.Kind.ANSWER) {
      confirmed.add(answer.from());
    } else {
      heardAt.put(answer.from(), clock.real());
    }
  }

  private boolean isComplete() {
    long now = clock.real();
    return roster != null
        && isWhole(roster)
        && roster.stream()
            .allMatch(node -> confirmed.contains(node.id()) || isWaitedOut(node, now));
  }

  /**
   * Redis may have lost some nodes' lines. The first node to renew a lost line leaves a stand-in
   * for the others, so a roster that lacks this node does not count. And if it is empty though
   * others listen, or more listen than are accounted for, it counts only once a live node would
   * have renewed.
   */
  private boolean isWhole(List<NodeInfo> nodes) {
    if (ownId != null && nodes.stream().noneMatch(node -> node.id().equals(ownId))) {
      return false;
    }
    long silent = nodes.stream().filter(node -> !confirmed.contains(node.id())).count();
    long accountedFor = nodes.isEmpty() ? 0 : confirmed.size() + silent;
    return subscribers <= accountedFor || rosterAskedAt - startedAt >= relistingTime;
  }

  private boolean isWaitedOut(NodeInfo node, long now) {
    return now - heardAt.getOrDefault(node.id(), startedAt) >= NANOSECONDS.convert(node.localTtl());
  }

  Propagation result() {
    boolean complete = isComplete();
    long now = clock.real();
    List<NodeInfo> done = new ArrayList<>();
    List<NodeInfo> waitedOut = new ArrayList<>();
    List<NodeInfo> owed = new ArrayList<>();
    for (NodeInfo node : roster == null ? List.<NodeInfo>of() : roster) {
      (confirmed.contains(node.id()) ? done : isWaitedOut(node, now) ? waitedOut : owed).add(node);
    }
    return new Progress(complete, List.copyOf(done), List.copyOf(waitedOut), List.copyOf(owed));
  }
}
