package io.l1l2.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** A slot on its way between two masters. Until {@link #finish}, clients meet ASK and TRYAGAIN. */
public final class SlotMigration {
  private final RedisCluster cluster;
  private final String slot;
  private final RedisServer source;
  private final RedisServer target;

  SlotMigration(RedisCluster cluster, int slot, RedisServer source, RedisServer target) {
    this.cluster = cluster;
    this.slot = Integer.toString(slot);
    this.source = source;
    this.target = target;
    target.call("CLUSTER", "SETSLOT", this.slot, "IMPORTING", RedisCluster.idOf(source));
    source.call("CLUSTER", "SETSLOT", this.slot, "MIGRATING", RedisCluster.idOf(target));
  }

  /** Moves up to this many keys, and returns how many there were. */
  public int moveKeys(int limit) {
    byte[][] listing = words("CLUSTER", "GETKEYSINSLOT", slot, "" + limit).toArray(byte[][]::new);
    List<?> keys = (List<?>) requireNonNull(source.callBinary(listing));
    if (!keys.isEmpty()) {
      Stream<byte[]> migrate =
          words("MIGRATE", Loopback.HOST, "" + target.port(), "", "0", "30000", "REPLACE", "KEYS");
      source.callBinary(Stream.concat(migrate, keys.stream()).toArray(byte[][]::new));
    }
    return keys.size();
  }

  /** Moves the remaining keys, hands the slot over, and waits until every node knows. */
  public void finish() {
    Waiting.until("slot " + slot + " to empty", () -> moveKeys(10_000) == 0);
    String id = RedisCluster.idOf(target);
    Stream.concat(Stream.of(target, source), cluster.masters().stream())
        .distinct()
        .forEach(master -> master.call("CLUSTER", "SETSLOT", slot, "NODE", id));
    cluster.awaitStable();
  }

  private static Stream<byte[]> words(String... words) {
    return Arrays.stream(words).map(word -> word.getBytes(UTF_8));
  }
}
