package io.l1l2.cache.internal.concurrent;

import io.l1l2.bus.NodeClock;
import io.l1l2.bus.UpkeepThread;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;

/**
 * The threads of one node. Work that arrives after {@link #close} runs at once on the submitting
 * thread, where it finds the node closed and fails its callers, so nobody waits for ever.
 */
public final class NodeThreads {
  /** How often timeouts, leases, queued invalidations and handles are looked after. */
  public static final long TICK = TimeUnit.MILLISECONDS.toNanos(50);

  private static final long STOP_WAIT = TimeUnit.SECONDS.toNanos(1);

  /** Rings timeouts. No loader, codec or listener runs on it. */
  public final UpkeepThread timer;

  public final UpkeepThread heartbeat;
  public final UpkeepThread maintenance;

  /** The caches that have loads to time out, on the timer. */
  public final Ticks timeouts;

  /** The caches that have work for the maintenance thread. */
  public final Ticks upkeep;

  /** Runs the steps of asynchronous reads, which do not block. */
  public final Executor workers;

  /** Runs loaders and listeners, which may block. Bulkheads bound how many there are. */
  public final Executor loaders;

  private final ClassLoader classLoader = Thread.currentThread().getContextClassLoader();
  private final List<ExecutorService> pools;
  private final Set<Runnable> delayed = ConcurrentHashMap.newKeySet();

  public NodeThreads() {
    timer = new UpkeepThread(named("timer"));
    heartbeat = new UpkeepThread(named("heartbeat"));
    maintenance = new UpkeepThread(named("maintenance"));
    timeouts = new Ticks(timer);
    upkeep = new Ticks(maintenance);
    ExecutorService loaderPool = Executors.newCachedThreadPool(named("loader"));
    var workerPool =
        new ForkJoinPool(
            Math.max(2, Runtime.getRuntime().availableProcessors()),
            pool ->
                adopt(ForkJoinPool.defaultForkJoinWorkerThreadFactory.newThread(pool), "worker"),
            null,
            true);
    workers = orInline(workerPool);
    loaders = orInline(loaderPool);
    pools = List.of(heartbeat, maintenance, timer, workerPool, loaderPool);
  }

  /** Runs a short task on the timer after a delay, or when the node closes if that is sooner. */
  public void after(long nanos, Runnable task) {
    Runnable once =
        new Runnable() {
          @Override
          public void run() {
            if (delayed.remove(this)) {
              timer.guard(task);
            }
          }
        };
    delayed.add(once);
    try {
      var unused = timer.schedule(once, nanos, TimeUnit.NANOSECONDS);
    } catch (RejectedExecutionException closed) {
      once.run();
    }
  }

  public void close() {
    for (ExecutorService pool : pools) {
      if (pool instanceof ForkJoinPool) {
        pool.shutdown(); // Its queued steps complete callers' futures.
      } else {
        pool.shutdownNow();
      }
    }
    delayed.forEach(Runnable::run);
  }

  public void awaitTermination() {
    long deadline = NodeClock.SYSTEM.real() + STOP_WAIT;
    try {
      for (ExecutorService pool : pools) {
        pool.awaitTermination(deadline - NodeClock.SYSTEM.real(), TimeUnit.NANOSECONDS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static Executor orInline(Executor pool) {
    return task -> {
      try {
        pool.execute(task);
      } catch (RejectedExecutionException closed) {
        task.run();
      }
    };
  }

  private ThreadFactory named(String role) {
    // It does not inherit thread-locals: those of the thread that starts it belong to one request.
    return task -> adopt(new Thread(null, task, role, 0, false), role);
  }

  private <T extends Thread> T adopt(T thread, String role) {
    thread.setName("l1l2-" + role);
    thread.setDaemon(true);
    thread.setContextClassLoader(classLoader);
    return thread;
  }
}
