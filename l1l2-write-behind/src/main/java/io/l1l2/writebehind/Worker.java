package io.l1l2.writebehind;

import io.l1l2.cache.TieredCache;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One node's flushing of one cache: claim, flush, report, rest. */
final class Worker<K, V> {
  private static final Logger log = LoggerFactory.getLogger(Worker.class);
  private static final long POLL = TimeUnit.MILLISECONDS.toNanos(20);
  private static final long LONGEST_REST = TimeUnit.SECONDS.toNanos(5);

  private final RedisQueue<K, V> queue;
  private final QueuePolicy policy;
  private final BatchWriter<K, V> writer;
  private final TieredCache<K, V> cache;
  private final Keeper keeper;
  private final QueueMetrics metrics;
  private final Semaphore hurry = new Semaphore(0);

  private final ScheduledExecutorService threads;

  private int nextShard;
  private long outageRest;
  private boolean sourceWorked;

  /** Creates a worker that needs two of the threads: one flushes, and one renews its claim. */
  Worker(
      RedisQueue<K, V> queue,
      QueuePolicy policy,
      BatchWriter<K, V> writer,
      TieredCache<K, V> cache,
      Keeper keeper,
      QueueMetrics metrics,
      ScheduledExecutorService threads) {
    this.queue = queue;
    this.policy = policy;
    this.writer = writer;
    this.cache = cache;
    this.metrics = metrics;
    this.keeper = keeper;
    this.threads = threads;
  }

  /**
   * Waits until no queue has a write as old as the last one that it had at first sight. After a
   * loss, the first sight that counts is the one after the nodes have recovered the queue.
   */
  boolean flush(Duration timeout) throws InterruptedException {
    long deadline = queue.engine.clock().real() + TimeUnit.NANOSECONDS.convert(timeout);
    Map<Integer, QueueStatus> firstSights = new HashMap<>();
    List<Integer> waiting = queue.shards().boxed().toList();
    boolean deadLetters = false;
    while (!queue.engine.isClosed()) {
      Map<Integer, QueueStatus> statuses = keeper.look(waiting);
      List<Integer> behind = new ArrayList<>(waiting);
      for (int shard : waiting) {
        QueueStatus status = statuses.get(shard);
        if (status == null || status.held()) {
          continue;
        }
        QueueStatus first =
            firstSights.merge(
                shard, status, (old, now) -> old.epoch().equals(now.epoch()) ? old : now);
        if (status.flushedUpTo() >= first.lastVersion()) {
          deadLetters |= status.dead() > 0;
          behind.remove((Integer) shard);
        }
      }
      waiting = behind;
      if (waiting.isEmpty() || deadline - queue.engine.clock().real() <= 0) {
        break;
      }
      hurry.release();
      TimeUnit.NANOSECONDS.sleep(POLL);
    }
    return waiting.isEmpty() && !deadLetters;
  }

  /** Flushes until the threads are shut down or the node is closed. */
  void work() {
    while (isRunning()) {
      Failures.contain(log, "Flushing a write-behind cache", this::flushUntilIdle);
      if (outageRest > 0) {
        pause(outageRest);
      } else {
        rest();
      }
    }
    threads.shutdownNow();
  }

  private void flushUntilIdle() {
    int idleShards = 0;
    do {
      List<Integer> shards = nextShards();
      idleShards = tryRound(shards) ? 0 : idleShards + shards.size();
    } while (idleShards < queue.keyspace.shards() && outageRest == 0 && isRunning());
  }

  private void rest() {
    try {
      if (isRunning() && hurry.tryAcquire(policy.flushInterval().toNanos(), TimeUnit.NANOSECONDS)) {
        hurry.drainPermits();
      }
    } catch (InterruptedException e) {
      // The writer may have interrupted this thread, so only isRunning() ends the work.
    }
  }

  private void pause(long nanos) {
    var unused = Thread.interrupted();
    if (isRunning()) {
      LockSupport.parkNanos(nanos);
    }
  }

  /** All shards, unless a batch is too small to hold a write from each. */
  private List<Integer> nextShards() {
    int shards = queue.keyspace.shards();
    int count = Math.min(shards, policy.batchSize());
    int first = nextShard;
    nextShard = (first + count) % shards;
    return IntStream.range(first, first + count).mapToObj(shard -> shard % shards).toList();
  }

  /** Tells whether more writes may be waiting. */
  private boolean tryRound(List<Integer> shards) {
    try {
      var claim = new Claim(queue, policy, shards, keeper, metrics);
      List<QueuedWrite> taken = claim.writes();
      if (taken.isEmpty()) {
        outageRest = 0;
        return false;
      }
      return flush(claim, taken) || claim.isFull();
    } catch (Throwable e) {
      noteOutage(e);
      return false;
    }
  }

  /** Tells whether writes were left untried. */
  private boolean flush(Claim claim, List<QueuedWrite> taken) {
    long period = policy.takeoverAfter().toNanos() / 4;
    Future<?> renewals =
        threads.scheduleWithFixedDelay(
            () -> Failures.contain(log, "Renewing a write-behind claim", claim::renew),
            period,
            period,
            TimeUnit.NANOSECONDS);
    try {
      var delivery =
          new Delivery<>(writer, () -> isRunning() && claim.beginCall(), sourceWorked, metrics);
      var round = new Round<>(queue, policy, taken, delivery);
      round.flush();
      List<QueuedWrite> flushed = round.flushed();
      // A mirror's nodes read the source, which only now has the writes.
      queue.engine.invalidateOnMirrors(flushed.stream().map(QueuedWrite::subject).toList());
      flushed.forEach(write -> keeper.settled(write.subject(), write.version()));
      // A deposed worker must be heard, so that what it may have undone is flushed again.
      while (!claim.settle(round::report, lost -> takenOver(claim, lost)) && isRunning()) {
        pause(POLL);
      }
      round.logDeadLetters();
      if (!delivery.flushed.isEmpty()) {
        sourceWorked = true;
      }
      if (delivery.isSourceDown()) {
        sourceWorked = false;
        noteOutage(delivery.lastFailure());
      } else if (outageRest > 0) {
        outageRest = 0;
        log.info("Cache '{}' flushes again", queue.name);
      }
      return delivery.gaveUp();
    } finally {
      renewals.cancel(false);
    }
  }

  private void takenOver(Claim claim, List<QueuedWrite> lost) {
    metrics.takeovers.increment();
    if (claim.isForgotten()) {
      log.error(
          "A worker of cache '{}' was paused for too long to repair: unless the writer compares versions, {} keys may have an older value, such as {}",
          queue.name,
          lost.size(),
          lost.get(0).subject());
    } else {
      log.warn(
          "A worker of cache '{}' finished after it was taken over: flushing {} keys again",
          queue.name,
          lost.size());
    }
    // A read that could not use the kept write may have cached what this worker wrote.
    cache.invalidateAll(
        lost.stream()
            .map(write -> queue.engine.keyOf(write.subject()))
            .filter(Objects::nonNull)
            .toList());
  }

  private void noteOutage(@Nullable Throwable failure) {
    boolean isNews = outageRest == 0 && isRunning();
    outageRest = Math.min(Math.max(2 * outageRest, policy.retryDelay().toNanos()), LONGEST_REST);
    if (isNews) {
      log.warn("Cache '{}' cannot flush, and backs off", queue.name, failure);
    }
  }

  private boolean isRunning() {
    return !threads.isShutdown() && !queue.engine.isClosed();
  }
}
