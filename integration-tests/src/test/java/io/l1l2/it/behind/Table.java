package io.l1l2.it.behind;

import io.l1l2.testkit.Gate;
import io.l1l2.writebehind.BatchWriter;
import io.l1l2.writebehind.Write;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;

/** A source in memory. It compares no versions, so it shows any write that comes out of order. */
final class Table implements BatchWriter<String, String> {
  final Map<String, String> rows = new ConcurrentHashMap<>();

  /** Every batch that it was given, stored or not. */
  final List<List<Write<String, String>>> batches = new CopyOnWriteArrayList<>();

  /** A batch with such a write fails as a whole. */
  volatile Predicate<Write<String, String>> refuses = write -> false;

  @Override
  public void write(List<Write<String, String>> writes) throws SQLException {
    batches.add(writes);
    if (writes.stream().anyMatch(refuses)) {
      throw new SQLException("refused\tby\nthe table");
    }
    writes.forEach(write -> rows.compute(write.key(), (key, old) -> write.value()));
  }

  /** A writer that waits at the gate before it stores. */
  BatchWriter<String, String> behind(Gate gate) {
    return writes -> {
      gate.pass();
      write(writes);
    };
  }

  List<Write<String, String>> deliveries(String key) {
    return batches.stream().flatMap(List::stream).filter(w -> w.key().equals(key)).toList();
  }
}
