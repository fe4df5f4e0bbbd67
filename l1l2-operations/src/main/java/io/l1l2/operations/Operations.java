package io.l1l2.operations;

import static java.util.Objects.requireNonNull;

import io.l1l2.cache.Invalidation;
import io.l1l2.cache.Target;
import io.l1l2.cache.TieredCaches;
import io.l1l2.cache.internal.node.FleetAccess;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;
import org.redisson.config.Config;

/**
 * What an operator can do to a namespace. Caches and keys are named by their text, so none of them
 * has to be defined here.
 *
 * <p>Every call blocks. It throws {@link IllegalStateException} if Redis refuses or does not
 * answer, and {@link IllegalArgumentException} for a name past its limit. Only {@link #invalidate},
 * {@link #bypass} and {@link #resume} change anything.
 */
public final class Operations implements AutoCloseable {
  /** The most changes that one call to {@link #changes} returns. */
  public static final int MAX_CHANGES = 100_000;

  private final Site site;

  private Operations(Site site) {
    this.site = site;
  }

  /** Works through a running node, and needs no closing. */
  public static Operations of(TieredCaches caches) {
    return new Operations(new NodeSite(requireNonNull(caches, "caches")));
  }

  /**
   * Works from outside, with a client that connects on first use and ends with {@link #close}. It
   * finds the shard count by itself and stays out of the roster. It never creates a namespace:
   * calls throw {@link NoSuchNamespaceException} instead.
   *
   * @param author what the change log calls it, before its host and process
   */
  public static Operations connect(Config config, String namespace, String author) {
    return new Operations(new OutsideSite(config, namespace, author));
  }

  /** The roster, by name. */
  public List<Member> nodes() {
    return Member.allOf(site.observer().nodes());
  }

  /**
   * Tells what Redis and each node hold for a key. Nothing is loaded, renewed or counted as a read.
   *
   * @param timeout how long to wait for nodes that do not answer
   */
  public Inspection inspect(String cache, String key, Duration timeout) {
    return Inspector.inspect(site, cache, key, timeout);
  }

  /**
   * Whether any value of the cache is in Redis, or lately was. If not, its name may be mistyped.
   */
  public boolean isInRedis(String cache) {
    return new StoredEntries(site.client(), site.keyspace()).hasCache(cache);
  }

  /**
   * The latest changes that the log still has.
   *
   * @param cache keeps only the changes that name this cache, and the resets of shards
   * @param key also leaves out the changes of that cache's other keys
   * @param cursor that of an earlier result, to get only what came since
   * @param limit from 1 to {@link #MAX_CHANGES}
   */
  public Changes changes(
      @Nullable String cache, @Nullable String key, @Nullable String cursor, int limit) {
    if (limit < 1 || limit > MAX_CHANGES) {
      throw new IllegalArgumentException(
          "The number of changes must be from 1 to " + MAX_CHANGES + ", but is " + limit);
    } else if (cache == null && key != null) {
      throw new IllegalArgumentException("A key needs its cache");
    }
    return new ChangeLog(site.client(), site.keyspace()).read(cache, key, cursor, limit);
  }

  /** As {@link TieredCaches#invalidate}. {@link Spread#await} waits for all nodes. */
  public Invalidation invalidate(Collection<? extends Target> targets) {
    return site.writer().invalidate(targets);
  }

  /**
   * Has every node read a cache from its source, behind its bulkhead, for this long or until {@link
   * #resume}. Nodes that start meanwhile do so too.
   */
  public void bypass(String cache, Duration time) {
    if (time.compareTo(Duration.ofMillis(1)) < 0) {
      throw new IllegalArgumentException("A bypass must last at least 1 ms, but is " + time);
    }
    new FleetAccess(site.writer()).bypass(cache, time);
  }

  /** Ends a cache's bypass, if it has one. */
  public void resume(String cache) {
    new FleetAccess(site.writer()).bypass(cache, Duration.ZERO);
  }

  /** The time that each bypassed cache, by name, has left. */
  public SortedMap<String, Duration> bypasses() {
    return new FleetAccess(site.observer()).bypasses();
  }

  /**
   * Checks each master against what l1l2 needs. It also works before the namespace exists, and with
   * too few rights for a node to start.
   */
  public List<Finding> doctor() {
    return Checkup.of(site);
  }

  /** Closes what {@link #connect} opened. */
  @Override
  public void close() {
    site.close();
  }
}
