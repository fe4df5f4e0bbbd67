package io.l1l2.jdbc;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import java.util.Locale;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A relay's meters. They only read its counts, and a registry that throws is only logged. */
final class RelayMeters {
  private static final Logger log = LoggerFactory.getLogger(OutboxRelay.class);

  private final OutboxTable table;
  private final Supplier<OutboxStats> stats;
  private final Tags tags;
  private final Queue<Runnable> removals = new ConcurrentLinkedQueue<>();

  RelayMeters(OutboxTable table, Supplier<OutboxStats> stats) {
    this.table = table;
    this.stats = stats;
    tags =
        Tags.of(
            "namespace", table.namespace(), "table", table.name().text().toLowerCase(Locale.ROOT));
  }

  void bindTo(MeterRegistry registry) {
    var lag =
        TimeGauge.builder("l1l2.outbox.lag", stats, MILLISECONDS, s -> s.get().lag().toMillis());
    add(registry, lag.tags(tags)::register);
    addCounter(registry, "l1l2.outbox.delivered", OutboxStats::delivered);
    addCounter(registry, "l1l2.outbox.malformed", OutboxStats::malformed);
    addCounter(registry, "l1l2.outbox.failures", OutboxStats::failures);
  }

  void removeAll() {
    for (Runnable removal; (removal = removals.poll()) != null; ) {
      attempt(removal);
    }
  }

  private void addCounter(
      MeterRegistry registry, String name, ToDoubleFunction<OutboxStats> count) {
    var counter = FunctionCounter.builder(name, stats, s -> count.applyAsDouble(s.get()));
    add(registry, counter.tags(tags)::register);
  }

  private void add(MeterRegistry registry, Function<MeterRegistry, Meter> registration) {
    attempt(
        () -> {
          Meter meter = registration.apply(registry);
          removals.add(() -> registry.remove(meter));
        });
  }

  private void attempt(Runnable change) {
    try {
      change.run();
    } catch (Throwable e) {
      log.warn("The registry failed to add or remove a meter of the {}", table, e);
    }
  }
}
