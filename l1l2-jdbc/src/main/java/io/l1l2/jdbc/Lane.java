package io.l1l2.jdbc;

import io.l1l2.cache.TieredCaches;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The two threads that deliver the rows under one namespace: the outbox's own, or an inbox. */
final class Lane {
  final Database database;
  final Backlog backlog = new Backlog();
  final Rounds rounds;
  private final Sweep sweep;
  private final CountDownLatch closing;

  /** The rounds report {@code otherFailure} as their own, so that an outage is logged once. */
  Lane(
      OutboxTable table,
      TieredCaches caches,
      Database database,
      HandOver handOver,
      Supplier<@Nullable Throwable> otherFailure,
      CountDownLatch closing) {
    this.database = database;
    this.closing = closing;
    var newest = new NewestRows(database);
    sweep = new Sweep(database, newest, backlog);
    rounds =
        new Rounds(
            table,
            caches,
            database,
            newest,
            sweep,
            backlog,
            handOver,
            otherFailure,
            () -> closing.getCount() == 0);
  }

  List<Thread> start(String name) {
    return List.of(
        Worker.start(name + "-relay", rounds::next, closing),
        Worker.start(name + "-sweep", sweep::next, closing));
  }
}
