package io.l1l2.operations;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One change in the log.
 *
 * @param time by Redis's clock; null if its writer recorded none, as nodes of 0.1.0 do not
 * @param node the name of the node that made it; null likewise
 * @param kind what happened
 * @param cache null for a change that is not about one cache
 * @param name the key's text or the tag; for {@link Kind#OTHER}, the line in the log
 * @param shards the shards whose logs have it
 */
public record Change(
    @Nullable Instant time,
    @Nullable String node,
    Kind kind,
    @Nullable String cache,
    @Nullable String name,
    List<Integer> shards) {

  /** What happened. */
  public enum Kind {
    /** A key was invalidated or written. */
    KEY,
    /** A refresh found another value for a key. */
    REFRESH,
    /** A cache was cleared. */
    CACHE,
    /** A tag was invalidated. */
    TAG,
    /** A shard's log began, or all its values were voided, as after Redis lost writes. */
    RESET,
    /** Something that this version does not know. */
    OTHER
  }
}
