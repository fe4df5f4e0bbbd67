package io.l1l2.demo;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;

/** The source: stands in for a database table, and counts its queries. */
final class FlagTable {
  static final List<String> NAMES = IntStream.range(0, 200).mapToObj(i -> "flag-" + i).toList();

  private final Map<String, Flag> rows = new ConcurrentHashMap<>();
  private final LongAdder loads = new LongAdder();

  FlagTable() {
    NAMES.forEach(name -> rows.put(name, new Flag(false, 0)));
  }

  /** The caches' loader, which takes a millisecond. */
  Flag load(String name) throws InterruptedException {
    loads.increment();
    Thread.sleep(1);
    return current(name);
  }

  /** The right answer, uncounted. */
  Flag current(String name) {
    return requireNonNull(rows.get(name));
  }

  void flip(String name) {
    rows.computeIfPresent(name, (unused, flag) -> flag.flipped());
  }

  long loads() {
    return loads.sum();
  }
}
