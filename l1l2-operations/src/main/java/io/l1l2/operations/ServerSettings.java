package io.l1l2.operations;

import static io.l1l2.operations.Finding.Status.OK;
import static io.l1l2.operations.Finding.Status.UNKNOWN;
import static io.l1l2.operations.Finding.Status.WARN;

import java.util.HashMap;
import java.util.Map;

/** Judges a server's settings by its INFO, since managed services bar CONFIG. */
final class ServerSettings {
  private final Map<String, String> fields = new HashMap<>();

  ServerSettings(String info) {
    info.lines()
        .map(line -> line.split(":", 2))
        .filter(pair -> pair.length == 2)
        .forEach(pair -> fields.put(pair[0], pair[1]));
  }

  Verdict eviction() {
    String policy = fields.get("maxmemory_policy");
    if (policy == null) {
      return notShown("maxmemory_policy");
    } else if (number("maxmemory") == 0) {
      return new Verdict(OK, "maxmemory is not set, so nothing is evicted.");
    } else if (policy.startsWith("allkeys")) {
      return new Verdict(
          WARN, policy + " may evict a log, which voids its shard's values. Use volatile-lru.");
    } else if (policy.equals("noeviction")) {
      return new Verdict(WARN, "With noeviction a full server stores no values. Use volatile-lru.");
    }
    return new Verdict(OK, policy + " evicts values and keeps the logs.");
  }

  Verdict persistence() {
    if (number("aof_enabled") < 0) {
      return notShown("aof_enabled");
    } else if (number("aof_enabled") == 1) {
      return new Verdict(OK, "appendonly is on, which only write-behind needs.");
    } else if (number("rdb_saves") > 0 || number("rdb_last_load_keys_loaded") > 0) {
      return new Verdict(
          WARN, "It has used snapshots. A restart from one brings invalidated values back.");
    }
    return new Verdict(OK, "Nothing has been saved, which suits a cache but not write-behind.");
  }

  Verdict replication() {
    if (number("connected_slaves") < 0) {
      return notShown("connected_slaves");
    } else if (fields.containsKey("min_slaves_good_slaves")) {
      return new Verdict(OK, "min-replicas-to-write is set.");
    }
    return number("connected_slaves") == 0
        ? new Verdict(OK, "The server has no replica.")
        : new Verdict(WARN, "Set min-replicas-to-write, or a deposed master confirms old values.");
  }

  /** Negative if INFO has no such number. */
  private long number(String field) {
    String text = fields.getOrDefault(field, "");
    return text.matches("\\d{1,18}") ? Long.parseLong(text) : -1;
  }

  private static Verdict notShown(String field) {
    return new Verdict(UNKNOWN, "The server's INFO does not show " + field + ".");
  }
}
