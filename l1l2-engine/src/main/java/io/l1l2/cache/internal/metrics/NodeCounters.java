package io.l1l2.cache.internal.metrics;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.l1l2.cache.internal.model.NodeSettings;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.Timer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What a node counts about its link to Redis, and the meters for that. */
public final class NodeCounters {
  public final LongAdder hintsRepaired = new LongAdder();
  public final LongAdder continuityLosses = new LongAdder();
  public final LongAdder roundTrips = new LongAdder();
  public final LongAdder failures = new LongAdder();
  public final LongAdder foreignData = new LongAdder();
  final StandardMeters standard;
  final MeterRegistry registry;
  private final Tags tags;
  private final Telemetry telemetry;
  private final Map<String, Timer> timers = new ConcurrentHashMap<>();
  private final List<Meter> meters = new ArrayList<>();

  public NodeCounters(NodeSettings settings, Telemetry telemetry) {
    this.telemetry = telemetry;
    registry = settings.meters();
    standard = new StandardMeters(registry);
    tags = Tags.of("namespace", settings.namespace());
  }

  public void roundTrip(String script, long nanos, boolean succeeded) {
    (succeeded ? roundTrips : failures).increment();
    if (succeeded) {
      telemetry.run(() -> timers.computeIfAbsent(script, this::timer).record(nanos, NANOSECONDS));
    }
  }

  public void publish(Supplier<LinkState> state) {
    counter("l1l2.hints.repaired", hintsRepaired);
    counter("l1l2.continuity.losses", continuityLosses);
    counter("l1l2.redis.failures", failures);
    counter("l1l2.foreign.data", foreignData);
    gauge("l1l2.shards.down", () -> state.get().shardsDown());
    gauge("l1l2.invalidations.queued", () -> state.get().queuedInvalidations());
    register(
        () ->
            TimeGauge.builder(
                    "l1l2.confirmation.age",
                    () -> state.get().sinceConfirmed().toNanos(),
                    NANOSECONDS)
                .tags(tags)
                .register(registry));
  }

  public void unpublish() {
    standard.close();
    Stream.concat(meters.stream(), timers.values().stream())
        .forEach(meter -> telemetry.run(() -> registry.remove(meter)));
  }

  private void register(Supplier<Meter> meter) {
    telemetry.run(() -> meters.add(meter.get()));
  }

  private Timer timer(String script) {
    return Timer.builder("l1l2.redis.duration").tags(tags).tag("script", script).register(registry);
  }

  private void counter(String name, LongAdder count) {
    register(
        () -> FunctionCounter.builder(name, count, LongAdder::sum).tags(tags).register(registry));
  }

  public void gauge(String name, Supplier<Number> reading) {
    register(() -> Gauge.builder(name, reading).tags(tags).register(registry));
  }
}
