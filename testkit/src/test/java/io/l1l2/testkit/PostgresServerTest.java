package io.l1l2.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.SQLException;
import org.junit.jupiter.api.Test;

class PostgresServerTest {
  @Test
  void keepsCommittedRowsAcrossAStop() throws SQLException {
    try (var postgres = PostgresServer.start()) {
      postgres.execute("create table note (body text); insert into note values ('kept')");
      postgres.stop();
      assertThatThrownBy(postgres::connect).isInstanceOf(SQLException.class);
      postgres.restart();
      try (var connection = postgres.connect();
          var rows = connection.createStatement().executeQuery("select body from note")) {
        assertThat(rows.next()).isTrue();
        assertThat(rows.getString(1)).isEqualTo("kept");
      }
    }
  }
}
