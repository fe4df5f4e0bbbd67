package io.l1l2.jdbc;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.l1l2.bus.LogThrottle;
import io.l1l2.bus.NodeClock;
import java.security.SecureRandom;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds out which region a relay is in: the one whose row has a token that the relay's Redis knows.
 * If there is none, the relay founds one.
 *
 * <p>Tokens come from Redis and change every second. So a replica that takes over stays the same
 * region, while an empty Redis, a restored one, or a copy beside its original becomes a new one.
 * That is safe because of this order:
 *
 * <ol>
 *   <li>The new region's row is added, marked as in doubt.
 *   <li>Each batch that is claimed over {@link #NOTICE} later is copied to its inbox.
 *   <li>A relay of the region sees the doubt. If there are other regions, they may have taken rows
 *       before step 2, so it waits for that time and voids all that its region has cached. Only
 *       then it removes the mark.
 * </ol>
 */
final class Membership {
  private static final Logger log = LoggerFactory.getLogger(OutboxRelay.class);
  private static final Duration RENEWAL = Duration.ofMillis(500);
  private static final int ATTEMPTS = 3;

  /** Redis remembers a token for longer. A slower look could take its own region for another. */
  private static final Duration TOKEN_MEMORY = RENEWAL.multipliedBy(30);

  /** How long a region may go on believing that it is alone. */
  static final Duration NOTICE = Duration.ofMillis(500);

  /** The id of no region. */
  static final long NONE = 0;

  /**
   * What a look has found.
   *
   * @param id the relay's region
   * @param own the ids of all regions that stand for the relay's Redis. Relays that start together
   *     may found one each, and then agree on the lowest
   * @param regions every region, also the retired ones
   * @param mayStayOut whether the relay cannot found a region, and so works without one
   */
  record View(long id, Set<Long> own, List<Region> regions, boolean mayStayOut) {
    /** The ids of the live regions of other Redis deployments. */
    List<Long> othersAmong(List<Region> all) {
      return all.stream()
          .filter(Region::isLive)
          .map(Region::id)
          .filter(r -> !own.contains(r))
          .toList();
    }
  }

  private final OutboxTable table;
  private final RegionRows rows;
  private final @Nullable RegionProofs proofs;
  private final LogThrottle afterRefusal = LogThrottle.oncePerMinute(NodeClock.SYSTEM);

  /** Regions that this relay has left, and that have yet to be told. */
  private final Set<Long> left = new HashSet<>();

  private volatile View view = new View(NONE, Set.of(), List.of(), false);
  private long candidate = NONE;
  private boolean refused;

  /** Without proofs, the node is local-only and never in a region. */
  Membership(OutboxTable table, RegionRows rows, @Nullable RegionProofs proofs) {
    this.table = table;
    this.rows = rows;
    this.proofs = proofs;
  }

  View view() {
    return view;
  }

  /** Brings the view up to date. False if Redis did not answer, which the node logs and counts. */
  synchronized boolean look() throws SQLException, InterruptedException {
    if (proofs == null) {
      view = new View(NONE, Set.of(), rows.read(), true);
      return true;
    }
    try {
      for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        if (tryLook(proofs)) {
          return true;
        }
      }
      return false;
    } catch (ExecutionException silent) {
      log.debug("Redis did not tell the relay of the {} its region", table, silent);
      return false;
    }
  }

  /** False if it must look again. */
  private boolean tryLook(RegionProofs redis)
      throws SQLException, ExecutionException, InterruptedException {
    long start = System.nanoTime();
    List<Region> regions = rows.read();
    Map<Region, String> proven = redis.prove(regions.stream().filter(Region::isLive).toList());
    if (System.nanoTime() - start > TOKEN_MEMORY.toNanos()) {
      return false;
    }
    if (!proven.isEmpty()) {
      stay(regions, proven, redis);
      return true;
    }
    moveTo(new View(NONE, Set.of(), regions, refused));
    if (refused && !afterRefusal.allows()) {
      return true;
    }
    found(redis);
    return false;
  }

  private void stay(List<Region> regions, Map<Region, String> proven, RegionProofs redis)
      throws SQLException, ExecutionException, InterruptedException {
    Region region = Collections.min(proven.keySet(), Comparator.comparingLong(Region::id));
    Set<Long> own = proven.keySet().stream().map(Region::id).collect(toSet());
    candidate = NONE;
    moveTo(new View(region.id(), own, regions, false));
    // If this Redis was a copy, the relay has taken rows in the name of the original's region.
    for (long former : List.copyOf(left)) {
      rows.doubt(former);
      left.remove(former);
    }
    if (region.silence().abs().compareTo(RENEWAL) > 0) {
      rows.renew(region, requireNonNull(proven.get(region)));
    }
    if (region.doubts() != 0) {
      List<Long> others = view.othersAmong(regions);
      if (!others.isEmpty()) {
        Thread.sleep(NOTICE.toMillis() * 11 / 10); // Machines' clocks may run at different rates.
        redis.voidEverything();
        log.info(
            "Region {} may have missed rows of the {}, and has dropped what it had cached."
                + " The other regions are {}",
            region.id(),
            table,
            others);
      }
      rows.settle(region);
    }
  }

  private void moveTo(View next) {
    if (view.id() != NONE && !next.own().contains(view.id())) {
      left.add(view.id());
    }
    view = next;
  }

  private void found(RegionProofs redis)
      throws SQLException, ExecutionException, InterruptedException {
    if (candidate == NONE) { // Kept for the next attempt, so that each does not leave a key.
      candidate = new SecureRandom().nextLong(Long.MIN_VALUE + 1, Integer.MIN_VALUE);
    }
    try {
      rows.add(candidate, redis.found(candidate));
      candidate = NONE;
    } catch (SQLException e) {
      // The SQL states of a missing right, and of a constraint that the table has been given.
      if (!Objects.toString(e.getSQLState()).matches("(42|23).*")) {
        throw e;
      }
      if (!refused && afterRefusal.allows()) {
        log.warn(
            "The relay of the {} may not INSERT its region's row ({}). That does no harm with one"
                + " Redis. With several, each will miss the rows that the others take",
            table,
            e.getMessage());
      }
      refused = true;
    }
  }
}
