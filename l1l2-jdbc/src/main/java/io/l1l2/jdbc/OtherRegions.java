package io.l1l2.jdbc;

import java.sql.SQLException;
import java.util.Collection;
import java.util.List;

/**
 * Copies rows to the inbox of each other region. The regions are read after each batch's claim, so
 * one that is not among them is younger than all of its rows. Only a region that is alone spares
 * itself that read, for the {@link Membership#NOTICE} that a newcomer gives.
 */
final class OtherRegions implements HandOver {
  private final RegionRows table;
  private final Membership membership;
  private long aloneAs = Membership.NONE;
  private long aloneAt;

  OtherRegions(RegionRows table, Membership membership) {
    this.table = table;
    this.membership = membership;
  }

  @Override
  public boolean passOn(Collection<Long> rows) throws SQLException, InterruptedException {
    long now = System.nanoTime();
    Membership.View view = membership.view();
    if (aloneAs != Membership.NONE
        && aloneAs == view.id()
        && now - aloneAt < Membership.NOTICE.toNanos()) {
      return true;
    }
    List<Region> regions = table.read();
    boolean hasNewcomer = !view.othersAmong(view.regions()).containsAll(view.othersAmong(regions));
    if ((hasNewcomer || !isIn(view, regions)) && membership.look()) {
      view = membership.view();
      regions = view.regions();
    }
    if (!isIn(view, regions)) {
      return false;
    }
    List<Long> others = view.othersAmong(regions);
    if (others.isEmpty()) {
      aloneAs = view.id();
      aloneAt = now;
    } else {
      table.copyToInboxes(rows, others);
    }
    return true;
  }

  private static boolean isIn(Membership.View view, List<Region> regions) {
    return view.mayStayOut()
        || regions.stream().anyMatch(region -> region.id() == view.id() && region.isLive());
  }
}
