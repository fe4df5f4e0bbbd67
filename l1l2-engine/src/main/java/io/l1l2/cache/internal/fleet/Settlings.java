package io.l1l2.cache.internal.fleet;

import io.l1l2.bus.FailureLog;
import io.l1l2.cache.Watch;
import io.l1l2.cache.internal.concurrent.Lifecycle;
import io.l1l2.cache.internal.concurrent.NodeThreads;
import io.l1l2.cache.internal.model.Doubts;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ends what can outlive a change that this node has applied: the values of handles that never wait,
 * and derived values whose inputs are not all known.
 *
 * <p>Each can feed the other, so it takes rounds:
 *
 * <ol>
 *   <li>Handle A is reloading, and still gives the old value.
 *   <li>The loader of handle B reads A. Its inputs are then unknown, so A's new value does not end
 *       it.
 *   <li>The next round ends B's value, and B is loaded from the new A.
 * </ol>
 *
 * <p>Each round mends one more link of such a chain. So one round for each handle that has lagged
 * in any round is enough, and one more for what was made from the last. That ends the matter for a
 * handle whose inputs are never known.
 */
public final class Settlings {
  private static final Logger log = LoggerFactory.getLogger(Settlings.class);
  private static final long FIRST_POLL = TimeUnit.MICROSECONDS.toNanos(250);

  private final FailureLog failures = new FailureLog(log, "Confirming a write");
  private final LocalCaches caches;
  private final Doubts doubts;
  private final NodeThreads threads;
  private final Lifecycle lifecycle;

  public Settlings(LocalCaches caches, Doubts doubts, NodeThreads threads, Lifecycle lifecycle) {
    this.caches = caches;
    this.doubts = doubts;
    this.threads = threads;
    this.lifecycle = lifecycle;
  }

  /**
   * Completes when nothing here is older than the changes. It fails once it is no longer wanted.
   *
   * @param lagging is run if that is going to take a load
   */
  CompletableFuture<Void> start(Changes changes, BooleanSupplier wanted, Runnable lagging) {
    var settling = new Settling(changes, wanted);
    settling.step();
    if (!settling.done.isDone()) {
      lagging.run();
    }
    return settling.done;
  }

  private final class Settling {
    final CompletableFuture<Void> done = new CompletableFuture<>();
    private final Changes changes;
    private final BooleanSupplier wanted;
    private final List<BooleanSupplier> handles = new ArrayList<>();
    private final Set<Watch<?>> everLagging = new HashSet<>();
    private int rounds;
    private boolean lastRound;
    private long poll = FIRST_POLL;

    Settling(Changes changes, BooleanSupplier wanted) {
      this.changes = changes;
      this.wanted = wanted;
    }

    void step() {
      try {
        handles.removeIf(BooleanSupplier::getAsBoolean);
        if (handles.isEmpty() && !lastRound) {
          doubts.doubtUnknownInputs();
          Map<Watch<?>, BooleanSupplier> lagging = caches.catchUpHandles(changes::include);
          handles.addAll(lagging.values());
          everLagging.addAll(lagging.keySet());
          lastRound = rounds++ >= everLagging.size();
        }
        if (handles.isEmpty()) {
          done.complete(null);
        } else if (lifecycle.isClosed() || !wanted.getAsBoolean()) {
          done.completeExceptionally(new TimeoutException("Nobody waits any more"));
        } else {
          threads.after(poll, () -> threads.workers.execute(this::step));
          poll = Math.min(2 * poll, NodeThreads.TICK);
        }
      } catch (Throwable failure) {
        failures.report(failure);
        done.completeExceptionally(failure);
      }
    }
  }
}
