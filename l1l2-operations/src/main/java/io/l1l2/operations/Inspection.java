package io.l1l2.operations;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What Redis and each node hold for one key. It never has the value itself.
 *
 * @param cache the cache's name
 * @param key the key's text
 * @param redis what Redis holds, read just after the nodes answered
 * @param nodes one for each node in the roster
 */
public record Inspection(String cache, String key, InRedis redis, List<OnNode> nodes) {

  /**
   * The key in Redis.
   *
   * @param shard the shard that it belongs to
   * @param values one for each schema that has stored a value
   * @param claims its leases and guards
   * @param foreignData whether one of its Redis keys has data that no node wrote
   */
  public record InRedis(int shard, List<Value> values, List<Claim> claims, boolean foreignData) {}

  /**
   * A value in Redis.
   *
   * @param schema the fingerprint of the value's classes
   * @param version the version token, which each stored value has a new one of
   * @param standing whether a read would accept it
   * @param age the time since its load began
   * @param expiresIn the time that it has left
   * @param absent whether it says that the source has no value
   * @param provisional whether its life was cut short because it may be outdated
   * @param bytes its encoded size
   * @param inputs what it was derived from
   */
  public record Value(
      String schema,
      String version,
      Standing standing,
      Duration age,
      Duration expiresIn,
      boolean absent,
      boolean provisional,
      int bytes,
      List<Input> inputs) {}

  /** Whether a read would accept a value in Redis. */
  public enum Standing {
    /** It would. */
    VALID,
    /** It would, unless one of the key's tags was invalidated. Only the cache's code knows them. */
    DEPENDS_ON_TAGS,
    /** It would not: the cache was cleared, the shard was reset, or an input has changed. */
    VOID
  }

  /**
   * A cached value that a loader read.
   *
   * @param cache its cache
   * @param key its key's text
   * @param version its version token then, or null if it was not in Redis
   */
  public record Input(String cache, String key, @Nullable String version) {}

  /**
   * A lease or guard on the key.
   *
   * @param kind such as {@code lease}, which a load holds, or {@code write-through}
   * @param expiresIn the time that it has left
   */
  public record Claim(String kind, Duration expiresIn) {}

  /**
   * The key on one node.
   *
   * @param node which node
   * @param state what a read there gets
   * @param loading whether a read or write of the key is under way
   * @param entry null if the node has none, or did not answer
   */
  public record OnNode(Member node, State state, boolean loading, @Nullable Entry entry) {}

  /**
   * A node's entry.
   *
   * @param version the version token, or null if the value never reached Redis
   * @param sameAsRedis whether Redis has this version, and not as {@link Standing#VOID}
   * @param age the time since its load began
   * @param expiresIn negative once it has expired
   * @param absent whether it says that the source has no value
   * @param inputs what it was derived from
   */
  public record Entry(
      @Nullable String version,
      boolean sameAsRedis,
      Duration age,
      Duration expiresIn,
      boolean absent,
      List<Input> inputs) {}

  /** What a read on a node gets. */
  public enum State {
    /** It serves its entry. */
    CURRENT,
    /** It serves its entry while it fetches the value that a refresh has stored. */
    SUPERSEDED,
    /** Only a handle that never waits still gives the entry. */
    HANDLE_ONLY,
    /** It would ask Redis before it served its entry. */
    UNCONFIRMED,
    /** Its entry has expired. */
    EXPIRED,
    /** It has no entry. */
    EMPTY,
    /** It bypasses the cache. */
    BYPASSED,
    /** It has no such cache, or the text is no key of that cache. */
    UNDEFINED,
    /** It did not answer in time. */
    SILENT
  }
}
