package io.l1l2.cache.internal.node;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.l1l2.bus.InvalidationBus;
import io.l1l2.bus.Keyspace;
import io.l1l2.cache.NodeInfo;
import io.l1l2.cache.TieredCaches;
import io.l1l2.cache.TieredCachesBuilder;
import io.l1l2.cache.internal.fleet.Holding;
import io.l1l2.cache.internal.fleet.RedisFleet;
import io.l1l2.cache.internal.l2.RedisLink;
import io.l1l2.cache.internal.l2.Scripts;
import io.l1l2.cache.internal.model.Settings;
import io.l1l2.cache.internal.model.ThisProcess;
import io.l1l2.cache.internal.names.Subjects;
import io.l1l2.serialization.internal.KeyText;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Gives the module for operators what it needs of a node. It is not an API for applications, and
 * may change in any version.
 */
public final class FleetAccess {
  private final NodeParts node;
  private final RedisFleet fleet;

  /** Throws {@link IllegalStateException} if the node is local-only. */
  public FleetAccess(TieredCaches caches) {
    node = partsOf(caches);
    if (!(node.fleet() instanceof RedisFleet overRedis)) {
      throw new IllegalStateException("A local-only node has no Redis and no other nodes");
    }
    fleet = overRedis;
  }

  /**
   * Makes the node stay out of the roster, and ignore the switches. For one that defines no cache.
   */
  @CanIgnoreReturnValue
  public static TieredCachesBuilder unlisted(TieredCachesBuilder builder) {
    field(TieredCachesBuilder.class, "listed", boolean.class).set(builder, false);
    return builder;
  }

  public InvalidationBus bus() {
    return ((RedisLink) node.link()).bus();
  }

  public Keyspace keyspace() {
    return node.keyspace();
  }

  public Duration redisTimeout() {
    return node.settings().redisTimeout();
  }

  /** What a node of this process is called by default. */
  public static String processName() {
    return ThisProcess.name();
  }

  /** The Lua that reads entries, claims and generations. */
  public static String entryFragment() {
    return Scripts.ENTRY;
  }

  /** Reverses {@link Subjects#name}, or throws {@link IllegalArgumentException}. */
  public static String nameOf(String escaped) {
    return KeyText.unescape(escaped.replace("%3A", ":").replace("%7B", "{").replace("%7D", "}"));
  }

  /**
   * What each node in the roster has of an entry's subject; empty for one that did not answer in
   * time.
   *
   * @throws IllegalStateException if Redis does not answer
   */
  public Map<NodeInfo, Optional<Holding>> holdings(String subject, Duration timeout)
      throws InterruptedException {
    return fleet.holdings(subject, timeout);
  }

  /**
   * Has every node bypass a cache for so long, or for zero no more.
   *
   * @throws IllegalStateException if Redis does not answer
   */
  public void bypass(String cache, Duration time) {
    fleet.bypass(
        Subjects.name("cache name", cache), Settings.notNegative("The time of a bypass", time));
  }

  /**
   * How long each bypassed cache, by name, still is.
   *
   * @throws IllegalStateException if Redis does not answer
   */
  public SortedMap<String, Duration> bypasses() {
    SortedMap<String, Duration> byName = new TreeMap<>();
    fleet.bypasses().forEach((escaped, left) -> byName.put(nameOf(escaped), left));
    return byName;
  }

  static NodeParts partsOf(TieredCaches caches) {
    return ((Node) field(TieredCaches.class, "node", Node.class).get(caches)).parts;
  }

  /** The API's classes are in this module, but show nothing of its internals. */
  private static VarHandle field(Class<?> owner, String name, Class<?> type) {
    try {
      return MethodHandles.privateLookupIn(owner, MethodHandles.lookup())
          .findVarHandle(owner, name, type);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("No field " + name + " in " + owner, e);
    }
  }
}
