package io.l1l2.cache.internal.metrics;

import io.l1l2.cache.CacheStats;
import io.l1l2.cache.internal.concurrent.HitCounter;
import io.l1l2.cache.internal.model.NodeSettings;
import io.micrometer.core.instrument.DistributionSummary;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One cache's counts and distributions. */
public final class Counters {

  /** Something to count, with its name in {@link CacheStats}, and its meter's name and tag. */
  public enum Event {
    L2_HIT("l2Hits", "l1l2.hits", "level", "l2"),
    MISS("misses", "l1l2.misses"),
    PUT("puts", "l1l2.puts"),
    EVICTION("evictions", "l1l2.evictions"),
    LOAD("loads", "l1l2.loads", "result", "success"),
    LOAD_FAILURE("loadFailures", "l1l2.loads", "result", "failure"),
    REJECTED_LOAD("rejectedLoads", "l1l2.loads", "result", "rejected"),
    REFUSED_FILL("refusedFills", "l1l2.fills.refused"),
    LEASE_WAIT("leaseWaits", "l1l2.lease.waits"),
    REDIS_FALLBACK("redisFallbacks", "l1l2.redis.fallbacks"),
    DECODE_FAILURE("decodeFailures", "l1l2.codec.failures", "operation", "decode"),
    ENCODE_FAILURE("encodeFailures", "l1l2.codec.failures", "operation", "encode"),
    REFRESH("refreshes", "l1l2.refreshes"),
    REFRESH_FAILURE("refreshFailures", "l1l2.refresh.failures"),
    STALE_READ("staleReads", "l1l2.stale.reads"),
    PACED_RELOAD("pacedReloads", "l1l2.reloads.paced"),
    FILTERED_KEY("filteredKeys", "l1l2.keys.filtered"),
    UNSTORED_ABSENCE("unstoredAbsences", "l1l2.absences.unstored"),
    WARMED_KEY("warmedKeys", "l1l2.keys.warmed"),
    AUDIT("audits", "l1l2.audits"),
    AUDIT_MISMATCH("auditMismatches", "l1l2.audit.mismatches");

    final String statistic;
    final String meter;
    public final String tag;
    final String tagValue;

    Event(String statistic, String meter) {
      this(statistic, meter, "", "");
    }

    Event(String statistic, String meter, String tag, String tagValue) {
      this.statistic = statistic;
      this.meter = meter;
      this.tag = tag;
      this.tagValue = tagValue;
    }
  }

  public final HitCounter l1Hits = new HitCounter();
  private final LongAdder[] counts =
      Stream.generate(LongAdder::new).limit(Event.values().length).toArray(LongAdder[]::new);
  private final LongAdder loadNanos = new LongAdder();
  public final Tags tags;
  final String namespace;
  private final Telemetry telemetry;
  final @Nullable Timer loadTimes;
  final @Nullable DistributionSummary payloadSizes;

  public Counters(String cache, NodeSettings settings, Telemetry telemetry) {
    this.telemetry = telemetry;
    MeterRegistry registry = settings.meters();
    namespace = settings.namespace();
    tags = Tags.of("cache", cache, "namespace", namespace);
    // Not registry.timer(name, tags): that overload is missing from Spring Boot 3.5's Micrometer.
    loadTimes =
        telemetry.get(() -> Timer.builder("l1l2.load.duration").tags(tags).register(registry));
    payloadSizes =
        telemetry.get(
            () ->
                DistributionSummary.builder("l1l2.payload.size")
                    .baseUnit("bytes")
                    .tags(tags)
                    .register(registry));
  }

  @SuppressWarnings("EnumOrdinal")
  public LongAdder of(Event event) {
    return counts[event.ordinal()];
  }

  public void count(Event event) {
    of(event).increment();
  }

  public void load(boolean succeeded, long nanos) {
    count(succeeded ? Event.LOAD : Event.LOAD_FAILURE);
    loadNanos.add(nanos);
    Timer timer = loadTimes;
    if (timer != null) {
      telemetry.run(() -> timer.record(nanos, TimeUnit.NANOSECONDS));
    }
  }

  public void payload(int bytes) {
    DistributionSummary sizes = payloadSizes;
    if (sizes != null) {
      telemetry.run(() -> sizes.record(bytes));
    }
  }

  public CacheStats snapshot(long localSize) {
    Map<String, Object> figures = new HashMap<>();
    figures.put("l1Hits", l1Hits.sum());
    figures.put("totalLoadTime", Duration.ofNanos(loadNanos.sum()));
    figures.put("localSize", localSize);
    for (Event event : Event.values()) {
      figures.put(event.statistic, sum(event));
    }
    return CacheStats.of(figures);
  }

  public long sum(Event event) {
    return of(event).sum();
  }
}
