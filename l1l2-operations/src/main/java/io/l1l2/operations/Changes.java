package io.l1l2.operations;

import java.util.List;

/**
 * A stretch of the log.
 *
 * @param changes oldest first
 * @param cursor where the next call to {@link Operations#changes} can go on from
 * @param missed whether changes since the given cursor are left out: there were more than the
 *     limit, or Redis has trimmed or lost them
 */
public record Changes(List<Change> changes, String cursor, boolean missed) {}
