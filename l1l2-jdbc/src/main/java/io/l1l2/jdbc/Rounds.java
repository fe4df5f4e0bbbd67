package io.l1l2.jdbc;

import io.l1l2.bus.LogThrottle;
import io.l1l2.bus.NodeClock;
import io.l1l2.cache.NodeStats;
import io.l1l2.cache.TieredCaches;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A relay's work, one round at a time: claim a batch, invalidate it, hand it over, delete it. The
 * newest rows get up to half of a batch, and the backlog gets the rest.
 *
 * <p>A claim is a time in the row, not a lock, so it lapses whatever becomes of the relay.
 */
final class Rounds {
  private static final Logger log = LoggerFactory.getLogger(OutboxRelay.class);
  static final int BATCH = 500;
  static final Duration POLL = Duration.ofMillis(100);
  private static final Duration CLAIM = Duration.ofMillis(500);

  /** Longer than a claim and a poll, so that a relay that can reach Redis gets the rows next. */
  static final Duration BACK_OFF = Duration.ofSeconds(1);

  private enum Trouble {
    DATABASE,
    REDIS,
    OTHER
  }

  private final OutboxTable table;
  private final TieredCaches caches;
  private final Database database;
  private final NewestRows newest;
  private final Sweep sweep;
  private final Backlog backlog;
  private final HandOver handOver;
  private final Supplier<@Nullable Throwable> otherFailure;
  private final BooleanSupplier isClosing;
  private final AtomicLong delivered = new AtomicLong();
  private final AtomicLong malformed = new AtomicLong();
  private final AtomicLong failures = new AtomicLong();

  private final LogThrottle malformedLog = LogThrottle.oncePerMinute(NodeClock.SYSTEM);
  private @Nullable Trouble trouble;
  private boolean moreNewRows;

  Rounds(
      OutboxTable table,
      TieredCaches caches,
      Database database,
      NewestRows newest,
      Sweep sweep,
      Backlog backlog,
      HandOver handOver,
      Supplier<@Nullable Throwable> otherFailure,
      BooleanSupplier isClosing) {
    this.table = table;
    this.caches = caches;
    this.database = database;
    this.newest = newest;
    this.sweep = sweep;
    this.backlog = backlog;
    this.handOver = handOver;
    this.otherFailure = otherFailure;
    this.isClosing = isClosing;
  }

  OutboxStats stats() {
    return new OutboxStats(sweep.lag(), delivered.get(), malformed.get(), failures.get());
  }

  /** Waits for rows or the next poll, runs a round, and returns how long to back off. */
  Duration next() throws InterruptedException {
    backlog.await(moreNewRows ? Duration.ZERO : POLL);
    moreNewRows = false;
    try {
      return isClosing.getAsBoolean() ? Duration.ZERO : round();
    } catch (Throwable e) {
      return failed(e);
    }
  }

  private Duration round() throws SQLException, InterruptedException {
    // What Redis does not acknowledge also joins the node's replay queue, which turns into clears
    // when it is full. The table is the better place for a backlog, unless some shards are up:
    // those keep confirming old values until their rows are delivered.
    NodeStats node = caches.stats();
    if (node.queuedInvalidations() >= BATCH && node.shardsDown() == node.shards()) {
      return failed(Trouble.REDIS, "the node's invalidations are queued for Redis", null);
    }
    List<Row> rows = claim();
    if (!rows.isEmpty() && !deliver(rows)) {
      return failed(Trouble.REDIS, "Redis does not acknowledge them", null);
    }
    Throwable failure = sweep.failure();
    failure = failure != null ? failure : otherFailure.get();
    if (failure != null) {
      return failed(failure);
    }
    // Finding no row says nothing about Redis.
    if (trouble != null && (trouble != Trouble.REDIS || caches.stats().shardsDown() == 0)) {
      trouble = null;
      log.info("The relay of the {} works again", table);
    }
    return Duration.ZERO;
  }

  private List<Row> claim() throws SQLException {
    List<Long> fresh = newest.find(BATCH / 2);
    Set<Long> ids = new HashSet<>(fresh);
    ids.addAll(backlog.take(BATCH - fresh.size()));
    if (ids.isEmpty()) {
      return List.of();
    }
    List<Row> rows = database.run((dialect, session) -> dialect.claim(session, ids, CLAIM));
    moreNewRows = fresh.size() == BATCH / 2 && !rows.isEmpty();
    return rows;
  }

  private boolean deliver(List<Row> rows) throws SQLException, InterruptedException {
    var delivery = new Delivery(caches);
    boolean acknowledged = delivery.send(rows);
    List<Long> done = acknowledged ? rows.stream().map(Row::id).toList() : delivery.delivered;
    if (!done.isEmpty() && !handOver.passOn(done)) {
      return false;
    }
    if (!delivery.delivered.isEmpty()) {
      int deleted = database.run((dialect, session) -> dialect.delete(session, delivery.delivered));
      delivered.addAndGet(deleted);
    }
    if (acknowledged && !delivery.errors.isEmpty()) {
      int marked = database.run((dialect, session) -> dialect.setAside(session, delivery.errors));
      try {
        logMalformed(delivery.errors);
      } finally {
        malformed.addAndGet(marked);
      }
    }
    return acknowledged;
  }

  private void logMalformed(Map<Long, String> errors) {
    if (malformedLog.allows()) {
      Map.Entry<Long, String> first = errors.entrySet().iterator().next();
      log.error(
          "Row {} in the {} is malformed: {}. Whole caches or tags were invalidated in its place."
              + " Such rows stay in the table with their error (logged once a minute)",
          first.getKey(),
          table,
          first.getValue());
    }
  }

  private Duration failed(Throwable cause) {
    return cause instanceof SQLException
        ? failed(Trouble.DATABASE, "the database failed", cause)
        : failed(Trouble.OTHER, "a call failed", cause);
  }

  private Duration failed(Trouble kind, String reason, @Nullable Throwable cause) {
    failures.incrementAndGet();
    if (trouble != kind && !isClosing.getAsBoolean()) {
      trouble = kind;
      log.atWarn()
          .setCause(cause)
          .log("Rows wait in the {} because {}. The relay keeps trying", table, reason);
    }
    return BACK_OFF;
  }
}
