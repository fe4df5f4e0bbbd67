package io.l1l2.jdbc;

import java.sql.SQLException;
import java.util.Collection;
import java.util.List;

/** What must happen to delivered rows before they leave the table. */
interface HandOver {
  /** For an inbox, whose rows are one region's alone. */
  HandOver NOTHING = rows -> true;

  /** False if the rows must stay for now. */
  boolean passOn(Collection<Long> rows) throws SQLException, InterruptedException;

  /**
   * Copies the rows to the inbox of each other region. The regions are read anew for each batch,
   * after its claim, so one that is not among them is younger than all of its rows.
   */
  static HandOver toOtherRegions(RegionRows table, Membership membership) {
    return rows -> {
      List<Region> regions = table.read();
      Membership.View view = membership.view();
      boolean hasNewcomer =
          !view.othersAmong(view.regions()).containsAll(view.othersAmong(regions));
      if ((hasNewcomer || !isIn(view, regions)) && membership.look()) {
        view = membership.view();
        regions = view.regions();
      }
      if (!isIn(view, regions)) {
        return false;
      }
      List<Long> others = view.othersAmong(regions);
      if (!others.isEmpty()) {
        table.copyToInboxes(rows, others);
      }
      return true;
    };
  }

  private static boolean isIn(Membership.View view, List<Region> regions) {
    return view.mayStayOut()
        || regions.stream().anyMatch(region -> region.id() == view.id() && region.isLive());
  }
}
