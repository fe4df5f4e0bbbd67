package io.l1l2.jdbc;

import io.l1l2.cache.Target;
import io.l1l2.cache.TieredCaches;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * One batch of rows on its way to Redis. A malformed row stands for a change all the same, so all
 * that it may have meant is invalidated in its place.
 */
final class Delivery {
  /** The well-formed rows that Redis has acknowledged. */
  final List<Long> delivered = new ArrayList<>();

  /** What is wrong with each malformed row, by id. */
  final Map<Long, String> errors = new LinkedHashMap<>();

  private final TieredCaches caches;
  private final Set<Target> substitutes = new HashSet<>();

  Delivery(TieredCaches caches) {
    this.caches = caches;
  }

  /** Tells whether Redis acknowledged everything. It sends no more after the first failure. */
  boolean send(List<Row> rows) {
    // On a closed node every row seems malformed, but the second call throws before any is marked.
    return sendWellFormed(rows) && (errors.isEmpty() || invalidate(substitutes));
  }

  /**
   * Tells whether the node's own Redis has acknowledged: what it has not is in the node's queue. A
   * mirror that is down must not hold up the rows of this region.
   */
  private boolean invalidate(Collection<Target> targets) {
    return caches.invalidate(targets).isAcknowledged() || caches.stats().queuedInvalidations() == 0;
  }

  /** A call with one bad target does nothing, so halving finds it in a few round trips. */
  private boolean sendWellFormed(List<Row> rows) {
    try {
      if (!invalidate(rows.stream().map(Row::target).toList())) {
        return false;
      }
      rows.forEach(row -> delivered.add(row.id()));
      return true;
    } catch (OutOfMemoryError notTheRowsFault) {
      throw notTheRowsFault;
    } catch (Throwable malformed) { // A user's KeyCodec may throw anything.
      if (rows.size() == 1) {
        substitute(rows.get(0), malformed);
        return true;
      }
      int half = rows.size() / 2;
      return sendWellFormed(rows.subList(0, half))
          && sendWellFormed(rows.subList(half, rows.size()));
    }
  }

  private void substitute(Row row, Throwable malformed) {
    // The message may quote the row, and goes into a column and the log.
    Object reason = Objects.requireNonNullElse(malformed.getMessage(), malformed);
    errors.put(row.id(), "%.500s".formatted(reason).replaceAll("\\p{Cc}", " "));
    List<Target> surroundings = row.surroundings();
    substitutes.addAll(surroundings);
    if (surroundings.isEmpty()) {
      caches.caches().keySet().forEach(name -> substitutes.add(new Target.Cache(name)));
    }
  }
}
