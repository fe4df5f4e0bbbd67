package io.l1l2.release;

import io.l1l2.testkit.PostgresServer;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** An outbox table's definition, and its rows as JSON. */
record OutboxDump(String ddl, List<String> rows) {
  /** The table's rows, without the named columns, and without the row of the relay's region. */
  static List<String> rowsIn(PostgresServer database, String... leftOut) throws SQLException {
    String query =
        "SELECT to_jsonb(o) - '{%s}'::text[] FROM l1l2_outbox o WHERE id > 0 ORDER BY id";
    try (Connection connection = database.connect();
        Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(query.formatted(String.join(",", leftOut)))) {
      List<String> rows = new ArrayList<>();
      while (result.next()) {
        rows.add(result.getString(1));
      }
      return rows;
    }
  }

  void restore(PostgresServer database) throws SQLException {
    database.execute("DROP TABLE IF EXISTS l1l2_outbox");
    database.execute(ddl);
    try (Connection connection = database.connect();
        PreparedStatement insert =
            connection.prepareStatement(
                """
                INSERT INTO l1l2_outbox OVERRIDING SYSTEM VALUE
                SELECT * FROM jsonb_populate_recordset(NULL::l1l2_outbox, ?::jsonb)
                """)) {
      insert.setString(1, "[" + String.join(",", rows) + "]");
      insert.executeUpdate();
    }
  }
}
