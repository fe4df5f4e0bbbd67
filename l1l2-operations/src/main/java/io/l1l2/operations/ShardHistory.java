package io.l1l2.operations;

import io.l1l2.bus.Position;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What one shard's log has after a place. It is read backwards from its end, a page at a time.
 *
 * @param changes oldest first
 * @param end the place of the last record
 * @param reachedStart whether the reading got back to the place that it was given
 */
record ShardHistory(List<Dated> changes, Place end, boolean reachedStart) {
  private static final String RECORDS = ShardReader.script("records", "");
  private static final int PAGE = 256;

  /** A change, and a time to sort it by: its own, or else that of the next one that has a time. */
  record Dated(Change change, Instant by) {}

  /** A record's sequence number, and enough of its mark to tell it from another history's. */
  record Place(long seq, String mark) {
    static final Place START = new Place(0, "0");

    static Place of(Position position) {
      return new Place(position.seq(), position.text().substring(position.text().length() - 12));
    }
  }

  /** Reads until it has {@code limit} changes, or is back at {@code after}. */
  static ShardHistory read(
      ShardReader redis, int shard, Place after, Predicate<Change> wanted, int limit) {
    List<Dated> found = new ArrayList<>();
    Place end = null;
    Instant by = Instant.MAX;
    boolean reached = false;
    long next = Long.MAX_VALUE;
    while (!reached && found.size() < limit) {
      // The record at the place is read too, to see that it is still the same.
      List<String> page = redis.run(RECORDS, List.of(), after.seq(), next, PAGE);
      long asked = next;
      for (int i = page.size() - 1; i >= 0 && !reached; i--) {
        LogRecord record = parse(page.get(i));
        if (record == null) {
          found.add(new Dated(foreign(shard), by));
          next -= end == null ? 0 : 1;
          continue;
        }
        Place place = Place.of(record.position());
        end = end == null ? place : end;
        next = Math.min(next, place.seq() - 1);
        by = record.time() == null || record.time().isAfter(by) ? by : record.time();
        if (!place.equals(after)) {
          for (int line = record.lines().size() - 1; line >= 0; line--) {
            Change change = record.change(record.lines().get(line), shard);
            if (wanted.test(change)) {
              found.add(new Dated(change, by));
            }
          }
        }
        reached = place.equals(after) || (after.equals(Place.START) && place.seq() == 1);
      }
      if (next == asked) {
        break;
      }
    }
    if (end == null && !after.equals(Place.START)) {
      // The log now ends before the place, so it is another history.
      ShardHistory anew = read(redis, shard, Place.START, wanted, limit);
      return new ShardHistory(anew.changes(), anew.end(), false);
    }
    Collections.reverse(found);
    return new ShardHistory(found, end == null ? Place.START : end, reached || end == null);
  }

  private static @Nullable LogRecord parse(String text) {
    try {
      return LogRecord.parse(text);
    } catch (IllegalArgumentException foreign) {
      return null;
    }
  }

  private static Change foreign(int shard) {
    return new Change(
        null, null, Change.Kind.OTHER, null, "a record that no node wrote", List.of(shard));
  }
}
