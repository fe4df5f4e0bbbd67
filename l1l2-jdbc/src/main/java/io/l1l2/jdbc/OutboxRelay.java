package io.l1l2.jdbc;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.l1l2.cache.TieredCaches;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.function.ToDoubleFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A thread that delivers an {@link Outbox}'s rows at least once. It looks for rows every 100 ms,
 * and deletes them only after Redis has acknowledged them. It outlasts outages of the database and
 * of Redis. If it dies or freezes, other relays take over its rows after half a second.
 */
public final class OutboxRelay implements MeterBinder, AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(OutboxRelay.class);
  private static final long FINISH_WAIT_MILLIS = 1_000;
  private static final long ABORT_WAIT_MILLIS = 10_000;

  private final OutboxTable table;
  private final Database database;
  private final Rounds rounds;
  private final Thread thread = new Thread(this::run, "l1l2-outbox-relay");
  private final CountDownLatch closing = new CountDownLatch(1);
  private final Queue<Runnable> meterRemovals = new ConcurrentLinkedQueue<>();

  private OutboxRelay(OutboxTable table, TieredCaches caches, Database database) {
    this.table = table;
    this.database = database;
    rounds = new Rounds(table, caches, database, () -> closing.getCount() == 0);
  }

  static OutboxRelay start(OutboxTable table, TieredCaches caches, Database database) {
    var relay = new OutboxRelay(table, caches, database);
    relay.thread.setDaemon(true);
    relay.thread.start();
    return relay;
  }

  /** A snapshot of the lag and the counters, which are kept with or without a meter registry. */
  public OutboxStats stats() {
    return rounds.stats();
  }

  /** Publishes the {@link #stats} as {@code l1l2.outbox.*} meters, until the relay is closed. */
  @Override
  public void bindTo(MeterRegistry registry) {
    Tags tags = Tags.of("namespace", table.namespace, "table", table.name.text());
    List.of(
            TimeGauge.builder("l1l2.outbox.lag", rounds, MILLISECONDS, r -> r.lag().toMillis())
                .tags(tags)
                .register(registry),
            counter("l1l2.outbox.delivered", OutboxStats::delivered).tags(tags).register(registry),
            counter("l1l2.outbox.malformed", OutboxStats::malformed).tags(tags).register(registry),
            counter("l1l2.outbox.failures", OutboxStats::failures).tags(tags).register(registry))
        .forEach(meter -> meterRemovals.add(() -> registry.remove(meter)));
  }

  /**
   * Gives the batch under way a second to finish, then breaks it off, and waits for the thread to
   * end. Undelivered rows stay in the table. The node and the data source stay open.
   */
  @Override
  public void close() {
    closing.countDown();
    boolean interrupted = Thread.interrupted();
    interrupted |= awaitEnd(FINISH_WAIT_MILLIS);
    if (thread.isAlive()) {
      thread.interrupt();
      try {
        database.abort();
      } catch (SQLException e) {
        log.debug("Could not abort the statement on the {}", table, e);
      }
      interrupted |= awaitEnd(ABORT_WAIT_MILLIS);
    }
    if (thread.isAlive()) {
      log.warn(
          "The relay of the {} will end when its call for a connection or to Redis does", table);
    }
    for (Runnable removal; (removal = meterRemovals.poll()) != null; ) {
      removal.run();
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private FunctionCounter.Builder<Rounds> counter(
      String name, ToDoubleFunction<OutboxStats> count) {
    return FunctionCounter.builder(name, rounds, r -> count.applyAsDouble(r.stats()));
  }

  /** Tells whether the wait was interrupted. */
  private boolean awaitEnd(long millis) {
    try {
      thread.join(millis);
      return false;
    } catch (InterruptedException e) {
      return true;
    }
  }

  private void run() {
    try {
      Duration pause = Duration.ZERO;
      while (!closing.await(pause.toMillis(), MILLISECONDS)) {
        pause = rounds.next();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
