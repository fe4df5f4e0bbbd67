package io.l1l2.jdbc;

import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Once a second: renews the relay's region, has its inbox delivered, and clears away the regions
 * that are gone. One that comes back is a new region to {@link Membership}, so dropping its rows
 * costs it a cold cache and never a stale value.
 */
final class RegionUpkeep {
  private static final Logger log = LoggerFactory.getLogger(OutboxRelay.class);
  private static final Duration PERIOD = Duration.ofSeconds(1);
  private static final Duration LONGEST_SILENCE = Duration.ofMinutes(5);

  /** After an outage of the database all regions seem silent, and get this many looks to speak. */
  private static final int LOOKS_OF_GRACE = 3;

  /** By then every statement has ended that began to copy rows to a region before it retired. */
  private static final Duration LAST_COPY = Duration.ofSeconds(Database.TIMEOUT_SECONDS + 1);

  private final OutboxTable table;
  private final RegionRows rows;
  private final Membership membership;
  private final Runnable openInbox;
  private boolean inboxIsOpen;
  private int looksInARow;
  private volatile @Nullable Throwable failure;

  RegionUpkeep(OutboxTable table, RegionRows rows, Membership membership, Runnable openInbox) {
    this.table = table;
    this.rows = rows;
    this.membership = membership;
    this.openInbox = openInbox;
  }

  /** Why the last step failed, for the rounds to report. Null if it succeeded. */
  @Nullable Throwable failure() {
    return failure;
  }

  /** Returns the pause before the next step. */
  Duration next() {
    try {
      Duration pause = step();
      failure = null;
      return pause;
    } catch (Throwable e) {
      failure = e;
      looksInARow = 0;
      return PERIOD;
    }
  }

  private Duration step() throws SQLException, InterruptedException {
    looksInARow = membership.look() ? Math.min(looksInARow + 1, LOOKS_OF_GRACE + 1) : 0;
    Membership.View view = membership.view();
    if (view.id() == Membership.NONE) {
      return PERIOD;
    }
    if (!inboxIsOpen && needsInbox(view)) {
      openInbox.run();
      inboxIsOpen = true;
    }
    if (looksInARow == 0) {
      return PERIOD;
    }
    boolean moreToDiscard = false;
    for (Region region : view.regions()) {
      if (!region.isLive()) {
        moreToDiscard |= clearAway(region);
      } else if (region.id() != view.id()) {
        retireIfGone(region, view);
      }
    }
    return moreToDiscard ? Duration.ZERO : PERIOD;
  }

  /** A region that is alone may still have rows from one that has been retired. */
  private boolean needsInbox(Membership.View view) throws SQLException {
    return !view.othersAmong(view.regions()).isEmpty() || !rows.waitingFor(view.id(), 1).isEmpty();
  }

  private void retireIfGone(Region region, Membership.View view) throws SQLException {
    if (view.own().contains(region.id())) {
      rows.retire(region);
    } else if (looksInARow > LOOKS_OF_GRACE && region.silence().compareTo(LONGEST_SILENCE) > 0) {
      rows.retire(region);
      log.warn(
          "Region {} has not relayed the {} for {} s, and is retired. If it returns, it drops what"
              + " it has cached",
          region.id(),
          table,
          region.silence().toSeconds());
    }
  }

  /** Tells whether its inbox may have more rows to discard at once. */
  private boolean clearAway(Region retired) throws SQLException {
    List<Long> waiting = rows.waitingFor(retired.id(), Rounds.BATCH);
    if (!waiting.isEmpty()) {
      return rows.discard(retired.id(), waiting) > 0;
    }
    if (retired.silence().compareTo(LAST_COPY) > 0) {
      rows.remove(retired);
    }
    return false;
  }
}
