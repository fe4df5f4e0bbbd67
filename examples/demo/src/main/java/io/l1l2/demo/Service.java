package io.l1l2.demo;

import io.l1l2.cache.Invalidation;
import io.l1l2.cache.NodeInfo;
import io.l1l2.cache.NodeStats;
import io.l1l2.cache.TieredCache;
import io.l1l2.cache.TieredCaches;
import java.util.List;

/** One instance of a service that reads feature flags through l1l2, with default settings. */
final class Service implements AutoCloseable {
  final String name;
  private final FlagTable table;
  private final TieredCaches caches;
  private final TieredCache<String, Flag> flags;

  Service(String name, String redisUri, FlagTable table) {
    this.name = name;
    this.table = table;
    caches = TieredCaches.builder().redis(redisUri).namespace("demo").nodeName(name).build();
    flags = caches.define("flags", String.class, Flag.class).build(table::load);
  }

  /** Changes the source first, then invalidates. */
  Invalidation flip(String flag) {
    table.flip(flag);
    return flags.invalidate(flag);
  }

  /** Reads a flag through the cache, and compares it with the source. */
  boolean isRight(String flag) {
    return table.current(flag).equals(flags.get(flag));
  }

  List<String> wrongFlags() {
    return FlagTable.NAMES.stream().filter(flag -> !isRight(flag)).toList();
  }

  /** Reads every flag, as requests would. */
  void serve() {
    FlagTable.NAMES.forEach(flags::get);
  }

  List<NodeInfo> roster() {
    return caches.nodes();
  }

  NodeStats link() {
    return caches.stats();
  }

  @Override
  public void close() {
    caches.close();
  }
}
