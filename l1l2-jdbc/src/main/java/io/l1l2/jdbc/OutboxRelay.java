package io.l1l2.jdbc;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.l1l2.cache.TieredCaches;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Daemon threads that deliver an {@link Outbox}'s rows at least once. The relay looks for rows
 * every 100 ms, and deletes them only after Redis has acknowledged them. It outlasts outages of the
 * database and of Redis. If it dies or freezes, other relays take over its rows after half a
 * second. Where relays serve several Redis deployments, each of those gets every row.
 *
 * <p>While Redis is down, it takes no rows as long as its node has 500 invalidations queued. While
 * one master of a Cluster is down, new rows still reach the others, in one batch a second, and the
 * batches that touch it are repeated. A statement gets 3 s, and a silent connection 2 s more.
 *
 * <p>Each row is found when it commits, also out of id order. During a backlog, or while an old
 * snapshot keeps deleted rows in the index, a row that commits over 2,000 ids late waits for the
 * next sweep of the table. Sweeps start up to twice a second, and spend at most a fifth of their
 * time on deleted rows. Rows that commit after a bulk insert, but were added while it ran, are part
 * of its backlog.
 *
 * <p>It also delivers for caches that its node has not defined. It does not know their {@code
 * sourceLag}, so each key then leaves a small record in Redis for 5 minutes, or 10 with a version.
 */
public final class OutboxRelay implements MeterBinder, AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(OutboxRelay.class);
  private static final long FINISH_WAIT_MILLIS = 1_000;
  private static final long ABORT_WAIT_MILLIS = 10_000;

  private final OutboxTable table;
  private final RelayMeters meters;
  private final CountDownLatch closing = new CountDownLatch(1);
  private final List<Lane> lanes = new CopyOnWriteArrayList<>();
  private final List<Thread> threads = new CopyOnWriteArrayList<>();

  OutboxRelay(
      OutboxTable table, TieredCaches caches, Database database, @Nullable RegionProofs proofs) {
    this.table = table;
    var rows = new RegionRows(database, table);
    var membership = new Membership(table, rows, proofs);
    Database inbox = database.over(() -> rows.inboxOf(membership.view().id()));
    Runnable openInbox =
        () ->
            open(
                "l1l2-outbox-inbox",
                new Lane(table, caches, inbox, HandOver.NOTHING, () -> null, closing));
    var upkeep = new RegionUpkeep(table, rows, membership, openInbox);
    var handOver = new OtherRegions(rows, membership);
    meters = new RelayMeters(table, this::stats);
    open("l1l2-outbox", new Lane(table, caches, database, handOver, upkeep::failure, closing));
    threads.add(Worker.start("l1l2-outbox-region", upkeep::next, closing));
  }

  private synchronized void open(String name, Lane lane) {
    if (closing.getCount() > 0) {
      lanes.add(lane);
      threads.addAll(lane.start(name));
    }
  }

  /** A snapshot of the lag and the counters, which are kept with or without a meter registry. */
  public OutboxStats stats() {
    return lanes.stream().map(lane -> lane.rounds.stats()).reduce(OutboxRelay::sum).orElseThrow();
  }

  private static OutboxStats sum(OutboxStats one, OutboxStats other) {
    return new OutboxStats(
        Collections.max(List.of(one.lag(), other.lag())),
        one.delivered() + other.delivered(),
        one.malformed() + other.malformed(),
        one.failures() + other.failures());
  }

  /** Publishes the {@link #stats} as {@code l1l2.outbox.*} meters, until the relay is closed. */
  @Override
  public void bindTo(MeterRegistry registry) {
    meters.bindTo(requireNonNull(registry, "registry"));
  }

  /**
   * Gives the batch under way a second to finish, then breaks it off, and waits for the threads to
   * end. Undelivered rows stay in the table. The node and the data source stay open.
   */
  @Override
  public void close() {
    synchronized (this) {
      closing.countDown();
    }
    lanes.forEach(lane -> lane.backlog.close());
    boolean interrupted = Thread.interrupted();
    interrupted |= awaitEnd(FINISH_WAIT_MILLIS);
    if (threads.stream().anyMatch(Thread::isAlive)) {
      threads.forEach(Thread::interrupt);
      for (Lane lane : lanes) {
        try {
          lane.database.abort();
        } catch (SQLException e) {
          log.debug("Could not abort the statement on the {}", table, e);
        }
      }
      interrupted |= awaitEnd(ABORT_WAIT_MILLIS);
    }
    if (threads.stream().anyMatch(Thread::isAlive)) {
      log.warn(
          "The relay of the {} will end when its call for a connection or to Redis does", table);
    }
    meters.removeAll();
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** Tells whether the wait was interrupted. */
  private boolean awaitEnd(long millis) {
    long deadline = System.nanoTime() + MILLISECONDS.toNanos(millis);
    try {
      for (Thread thread : threads) {
        NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
      }
      return false;
    } catch (InterruptedException e) {
      return true;
    }
  }
}
