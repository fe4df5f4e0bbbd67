package io.l1l2.jdbc;

import java.sql.SQLException;
import java.util.Collection;

/** What must happen to delivered rows before they leave the table. */
interface HandOver {
  /** For an inbox, whose rows are one region's alone. */
  HandOver NOTHING = rows -> true;

  /** False if the rows must stay for now. */
  boolean passOn(Collection<Long> rows) throws SQLException, InterruptedException;
}
