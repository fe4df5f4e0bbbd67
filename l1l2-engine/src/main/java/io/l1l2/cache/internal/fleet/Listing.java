package io.l1l2.cache.internal.fleet;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.l1l2.bus.InvalidationBus;
import io.l1l2.bus.NodeClock;
import io.l1l2.bus.Notice;
import io.l1l2.bus.Position;
import io.l1l2.bus.Presence;
import io.l1l2.cache.internal.model.Doubts;
import io.l1l2.cache.internal.model.FleetTerms;
import io.l1l2.cache.internal.model.NodeSettings;
import io.l1l2.cache.internal.model.Settings;
import io.l1l2.cache.internal.model.ThisProcess;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What this node tells the roster, and what it takes from the switches that come back. */
final class Listing implements Presence.Subject {
  private static final Logger log = LoggerFactory.getLogger(Listing.class);

  /**
   * What a node with no cache yet announces, so that defining one with the default takes no wait.
   */
  private static final long DEFAULT_TRUST_MILLIS = 5_000;

  private final InvalidationBus bus;
  private final NodeSettings settings;
  private final FleetTerms terms;
  private final Doubts doubts;
  private final NodeClock clock;
  private final String version = ThisProcess.version();
  private final AtomicLong longestLocalTtlMillis = new AtomicLong();

  Listing(
      InvalidationBus bus,
      NodeSettings settings,
      FleetTerms terms,
      Doubts doubts,
      NodeClock clock) {
    this.bus = bus;
    this.settings = settings;
    this.terms = terms;
    this.doubts = doubts;
    this.clock = clock;
  }

  /**
   * Waits, within a timeout, until the roster has a {@code localTtl} that is longer than any so
   * far.
   */
  void defined(Duration localTtl) {
    long millis = localTtl.plusNanos(999_999).toMillis();
    long before = longestLocalTtlMillis.getAndAccumulate(millis, Math::max);
    long announced = before == 0 ? DEFAULT_TRUST_MILLIS : before;
    if (millis > announced) {
      var unused = renewNow().join();
    } else if (before == 0 && millis < announced) {
      bus.presence().hurry();
    }
  }

  CompletableFuture<Boolean> renewNow() {
    bus.presence().hurry();
    return bus.catchUp(0, null);
  }

  @Override
  public String describe() {
    long applied = 0;
    for (int shard = 0; shard < settings.shards(); shard++) {
      Position position = bus.delivered(shard);
      applied += position == null ? 0 : position.seq();
    }
    long longest = longestLocalTtlMillis.get();
    long announced = longest == 0 ? DEFAULT_TRUST_MILLIS : longest;
    // Redis may get this text without the node hearing of it.
    terms.limitTrust(Math.min(terms.trustLimit(), MILLISECONDS.toNanos(announced)));
    return Member.text(announced, applied, version, settings.nodeName());
  }

  @Override
  public void listed(String text, List<Notice> switches) {
    terms.limitTrust(Member.localTtlIn(text).toNanos());
    long now = clock.real();
    Map<String, Long> until = new HashMap<>();
    switches.forEach(
        on ->
            until.put(
                cacheOf(on),
                now
                    + MILLISECONDS.toNanos(
                        Math.min(on.leftMillis(), Settings.LONGEST.toMillis()))));
    boolean anyIsNew = !until.keySet().stream().allMatch(terms::isBypassed);
    Set<String> before = terms.bypass(until);
    if (anyIsNew || !before.equals(until.keySet())) {
      doubts.recheckAll(); // After the terms, for the reason that Doubts gives.
      log.warn(
          "The bypassed caches of namespace '{}' are now {}",
          settings.namespace(),
          until.keySet().stream().map(name -> name.replaceAll("\\p{C}", "?")).toList());
    }
  }

  /** A switch has its cache's escaped name, with spaces escaped too. */
  static String switchOf(String escapedCache) {
    return escapedCache.replace(" ", "%20");
  }

  static String cacheOf(Notice on) {
    return on.name().replace("%20", " ");
  }
}
