package io.l1l2.it.history;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Judges each read against the recent writes of its key, as it ends. A read that returns a version
 * below a write's is wrong if it started
 *
 * <ul>
 *   <li>P2: on the writer's node, after the call returned;
 *   <li>P1: after the acknowledgement, and Redis gave the answer;
 *   <li>P3: more than {@code localTtl} after the acknowledgement;
 *   <li>P4: after its node reported a heartbeat sent after the acknowledgement, which is also when
 *       P1 binds that node's L1;
 *   <li>on a node that had caught up with the write's receipt;
 *   <li>P10: after {@code awaitEverywhere} was complete, or had named its node as confirmed.
 * </ul>
 *
 * <p>A handle that never waits and is not confirmed is bound only by P10, and only if its node
 * confirmed the write.
 *
 * <p>Where Redis may have lost the write, P2 stays and P7 replaces the rest: they count again from
 * when the writer was seen to have reached the new master.
 *
 * <p>Every rule orders events that were observed, and an observation that comes late only excuses
 * more. So a slow machine cannot cause an alarm, and neither can forgetting old writes.
 */
final class StalenessRules {
  static final long LOCAL_TTL = TimeUnit.SECONDS.toNanos(5);

  private static final int WRITES_KEPT = 64;
  private static final int LOSSES_KEPT = 8;

  private record Commit(long version, Write write) {}

  /** A time in which Redis may have acknowledged writes that it then lost. */
  static final class Loss {
    private final long from;
    private volatile long to = Write.NEVER;
    private final Map<Integer, Long> reachedNewMaster = new ConcurrentHashMap<>();

    private Loss(long from) {
      this.from = from;
    }

    /** From this time on, only a master that keeps its writes can answer. */
    void end(long time) {
      to = time;
    }

    private boolean mayHaveTaken(Write write, long acknowledged) {
      return acknowledged >= from && write.start <= to;
    }
  }

  private final Findings findings;
  private final AtomicLongArray newest = new AtomicLongArray(Rows.KEYS + 1);
  private final List<ArrayDeque<Commit>> commits =
      Stream.generate(ArrayDeque<Commit>::new).limit(Rows.KEYS + 1).toList();
  private final List<Loss> losses = new CopyOnWriteArrayList<>();
  private final Queue<Write> queued = new ConcurrentLinkedQueue<>();
  private final LongAdder reads = new LongAdder();
  private final LongAdder outdatedReads = new LongAdder();

  private volatile boolean mayHaveEvicted;

  StalenessRules(Findings findings) {
    this.findings = findings;
  }

  void committed(Write write, int key, long version) {
    ArrayDeque<Commit> recent = commits.get(key);
    synchronized (recent) {
      recent.addLast(new Commit(version, write));
      if (recent.size() > WRITES_KEPT) {
        recent.removeFirst();
      }
    }
    newest.accumulateAndGet(key, version, Math::max);
  }

  void returned(Write write, long time, boolean acknowledged) {
    write.end = time;
    if (acknowledged) {
      write.acknowledged = time;
    } else {
      queued.add(write);
    }
  }

  /**
   * Takes the result of {@code awaitEverywhere}. No node of a run is without Redis for a minute, so
   * all must be in the roster, or stood in for, unless Redis may have evicted a line unnoticed.
   */
  void awaited(
      Write write, long time, boolean complete, Set<Integer> confirmed, Set<Integer> waitedOut) {
    for (int node = 0; node <= Child.ID; node++) {
      if (confirmed.contains(node)) {
        write.inHandlesAt.put(node, time);
      }
      if (confirmed.contains(node) || (complete && (waitedOut.contains(node) || !mayHaveEvicted))) {
        write.inForceAt.put(node, time);
      }
    }
  }

  /** Learns from a node's statistics which of its writes have been replayed or made good. */
  void observed(int node, Health health) {
    if (health.queued() == 0) {
      for (Iterator<Write> writes = queued.iterator(); writes.hasNext(); ) {
        Write write = writes.next();
        if (write.node == node && write.end < health.askedAt()) {
          write.acknowledged = health.answeredAt();
          writes.remove();
        }
      }
    }
    for (Loss loss : losses) {
      if (health.confirmed() > loss.to) {
        loss.reachedNewMaster.putIfAbsent(node, health.answeredAt());
      }
    }
  }

  /** Call it before the snapshot is taken, or the replica cut off. */
  Loss mayLoseWrites(long from) {
    var loss = new Loss(from);
    losses.add(loss);
    if (losses.size() > LOSSES_KEPT) {
      losses.remove(0);
    }
    return loss;
  }

  void mayEvict() {
    mayHaveEvicted = true;
  }

  void check(Sighting read) {
    reads.increment();
    if (read.version() == 0) {
      findings.violation("integrity", "a value that the source never had", describe(read));
    } else if (read.version() == Rows.SHARED) {
      findings.violation("P9", "an instance that another reader has had", describe(read));
    } else if (read.version() < newest.get(read.key())) {
      outdatedReads.increment();
      checkOutdated(read);
    }
  }

  long reads() {
    return reads.sum();
  }

  /** How many reads returned less than the newest version, rightly or not. */
  long outdatedReads() {
    return outdatedReads.sum();
  }

  private void checkOutdated(Sighting read) {
    ArrayDeque<Commit> recent = commits.get(read.key());
    synchronized (recent) {
      for (Commit commit : recent) {
        String promise =
            commit.version() > read.version() && !isOfARacingPut(read, commit.write(), recent)
                ? broken(read, commit.write())
                : null;
        if (promise != null) {
          List<String> evidence = new ArrayList<>(List.of(describe(read)));
          recent.stream()
              .filter(c -> c.version() >= read.version() && c.version() <= commit.version() + 1)
              .filter(c -> c.version() == read.version() || c.version() >= commit.version() - 1)
              .forEach(c -> evidence.add((c.equals(commit) ? "missed " : "") + describe(c, read)));
          findings.violation(promise, evidence.toArray(String[]::new));
          return;
        }
      }
    }
  }

  /**
   * A plain put that overlapped a later write may have undone it, for {@code localTtl} after its
   * end. A handle that never waits keeps that value until it has loaded another.
   */
  private static boolean isOfARacingPut(Sighting read, Write missed, Collection<Commit> recent) {
    return !Rows.isVersioned(read.key())
        && recent.stream()
            .filter(
                commit -> commit.write().call.equals("put") && commit.write().end > missed.start)
            .filter(put -> read.unconfirmed() || put.write().end >= read.start() - LOCAL_TTL)
            .anyMatch(
                put ->
                    put.version() == read.version()
                        || (put.version() < read.version()
                            && Rows.isDeletion(read.key(), put.version())
                            && Rows.isDeletion(read.key(), read.version())));
  }

  private @Nullable String broken(Sighting read, Write write) {
    String promise = read.unconfirmed() ? null : brokenWithoutAWait(read, write);
    long inForce =
        (read.unconfirmed() ? write.inHandlesAt : write.inForceAt)
            .getOrDefault(read.node(), Write.NEVER);
    boolean breaksP10 =
        inForce < read.start()
            && losses.stream()
                .noneMatch(loss -> loss.mayHaveTaken(write, Math.min(write.acknowledged, inForce)));
    return promise == null && breaksP10 ? "P10" : promise;
  }

  private @Nullable String brokenWithoutAWait(Sighting read, Write write) {
    if (write.node == read.node() && write.end < read.start()) {
      return "P2";
    }
    long acknowledged = write.acknowledged;
    long binding = bindingFrom(write, acknowledged);
    String promise = null;
    if (read.askedRedis() && binding < read.start()) {
      promise = "P1";
    } else if (binding < read.start() - LOCAL_TTL) {
      promise = "P3";
    } else if (binding < read.confirmed()) {
      promise = "P4";
    }
    if (binding != acknowledged) {
      return promise == null ? null : "P7";
    }
    return promise == null && write.caughtUpAt(read.node()) < read.start() ? "receipts" : promise;
  }

  /** From when a write binds the other nodes. */
  private long bindingFrom(Write write, long acknowledged) {
    long binding = acknowledged;
    for (Loss loss : losses) {
      if (loss.mayHaveTaken(write, acknowledged)) {
        binding = Math.max(binding, loss.reachedNewMaster.getOrDefault(write.node, Write.NEVER));
      }
    }
    return binding;
  }

  private String describe(Sighting read) {
    return "%s of key %d on node %d returned version %d, from %s to %s; confirmed as of %s"
        .formatted(
            read.call(),
            read.key(),
            read.node(),
            read.version(),
            findings.time(read.start()),
            findings.time(read.end()),
            findings.time(read.confirmed()));
  }

  private String describe(Commit commit, Sighting read) {
    Write write = commit.write();
    long acknowledged = write.acknowledged;
    long binding = bindingFrom(write, acknowledged);
    long caughtUp = write.caughtUpAt(read.node());
    Long inForce = write.inForceAt.get(read.node());
    return "version %d: %s on node %d, from %s to %s; acknowledged %s%s%s%s"
        .formatted(
            commit.version(),
            write.call,
            write.node,
            findings.time(write.start),
            findings.time(write.end),
            findings.time(acknowledged),
            binding == acknowledged ? "" : "; new master reached " + findings.time(binding),
            caughtUp == Write.NEVER ? "" : "; reader caught up " + findings.time(caughtUp),
            inForce == null ? "" : "; awaited until " + findings.time(inForce));
  }
}
