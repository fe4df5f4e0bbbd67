package io.l1l2.cache;

import io.micrometer.core.instrument.DistributionSummary;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/** One cache's counts and distributions. */
final class Counters {

  /** Something to count, with its meter's name and tags. A standard meter has no name here. */
  enum Event {
    L2_HIT("l1l2.hits", "level", "l2"),
    MISS(""),
    PUT(""),
    EVICTION(""),
    LOAD("l1l2.loads", "result", "success"),
    LOAD_FAILURE("l1l2.loads", "result", "failure"),
    REJECTED_LOAD("l1l2.loads", "result", "rejected"),
    REFUSED_FILL("l1l2.fills.refused"),
    LEASE_WAIT("l1l2.lease.waits"),
    DECODE_FAILURE("l1l2.codec.failures", "operation", "decode"),
    ENCODE_FAILURE("l1l2.codec.failures", "operation", "encode"),
    REFRESH("l1l2.refreshes"),
    REFRESH_FAILURE("l1l2.refresh.failures"),
    STALE_READ("l1l2.stale.reads"),
    PACED_RELOAD("l1l2.reloads.paced"),
    FILTERED_KEY("l1l2.keys.filtered"),
    UNSTORED_ABSENCE("l1l2.absences.unstored"),
    WARMED_KEY("l1l2.keys.warmed"),
    AUDIT("l1l2.audits"),
    AUDIT_MISMATCH("l1l2.audit.mismatches");

    final String meter;
    final String tag;
    final String tagValue;

    Event(String meter) {
      this(meter, "", "");
    }

    Event(String meter, String tag, String tagValue) {
      this.meter = meter;
      this.tag = tag;
      this.tagValue = tagValue;
    }
  }

  final HitCounter l1Hits = new HitCounter();
  private final LongAdder[] counts =
      Stream.generate(LongAdder::new).limit(Event.values().length).toArray(LongAdder[]::new);
  private final LongAdder loadNanos = new LongAdder();
  final Tags tags;
  private final Timer loadTimes;
  private final DistributionSummary payloadSizes;

  Counters(String cache, NodeSettings settings) {
    MeterRegistry registry = settings.meters();
    tags = Tags.of("cache", cache, "namespace", settings.namespace());
    // Not registry.timer(name, tags): that overload is missing from Spring Boot 3.5's Micrometer.
    loadTimes = Timer.builder("l1l2.load.duration").tags(tags).register(registry);
    payloadSizes =
        DistributionSummary.builder("l1l2.payload.size")
            .baseUnit("bytes")
            .tags(tags)
            .register(registry);
  }

  @SuppressWarnings("EnumOrdinal")
  LongAdder of(Event event) {
    return counts[event.ordinal()];
  }

  void count(Event event) {
    of(event).increment();
  }

  void load(boolean succeeded, long nanos) {
    count(succeeded ? Event.LOAD : Event.LOAD_FAILURE);
    loadNanos.add(nanos);
    loadTimes.record(nanos, TimeUnit.NANOSECONDS);
  }

  void payload(int bytes) {
    payloadSizes.record(bytes);
  }

  CacheStats snapshot(long localSize) {
    return new CacheStats(
        l1Hits.sum(),
        sum(Event.L2_HIT),
        sum(Event.MISS),
        sum(Event.LOAD),
        sum(Event.LOAD_FAILURE),
        Duration.ofNanos(loadNanos.sum()),
        sum(Event.PUT),
        localSize,
        sum(Event.EVICTION),
        sum(Event.REFUSED_FILL),
        sum(Event.LEASE_WAIT),
        sum(Event.DECODE_FAILURE),
        sum(Event.ENCODE_FAILURE),
        sum(Event.REFRESH),
        sum(Event.REFRESH_FAILURE),
        sum(Event.STALE_READ),
        sum(Event.REJECTED_LOAD),
        sum(Event.PACED_RELOAD),
        sum(Event.FILTERED_KEY),
        sum(Event.UNSTORED_ABSENCE),
        sum(Event.WARMED_KEY),
        sum(Event.AUDIT),
        sum(Event.AUDIT_MISMATCH));
  }

  long sum(Event event) {
    return of(event).sum();
  }
}
