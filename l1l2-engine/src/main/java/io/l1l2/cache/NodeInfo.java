package io.l1l2.cache;

import java.time.Duration;

/** A node in the {@linkplain TieredCaches#nodes roster}, as of its last contact with Redis. */
public interface NodeInfo {
  /** Its {@linkplain TieredCachesBuilder#nodeName name}, which other nodes may have too. */
  String name();

  /** A random text that tells it from every other node, and from itself before a restart. */
  String id();

  /** Its version of l1l2. */
  String version();

  /** The time since it last renewed its place. A healthy node does so about once a second. */
  Duration sinceContact();

  /** How many records of the change log it had not applied by then, out of those that exist now. */
  long changesBehind();

  /** The longest {@code localTtl} among its caches, which is how long it takes to wait it out. */
  Duration localTtl();
}
