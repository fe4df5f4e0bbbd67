package io.l1l2.writebehind;

import java.time.Duration;

/**
 * The queue as this node's worker last saw it, and what this node has done.
 *
 * @param depth keys with a write to flush, on all nodes
 * @param deadLetters dead letters, on all nodes
 * @param lag the age of the oldest write to flush
 * @param accepted writes that this node queued
 * @param rejected writes that it refused, or could not confirm
 * @param flushed writes that its writer stored
 * @param writerFailures calls of its writer that threw
 * @param takeovers batches that it finished after another worker had taken them over
 */
public record WriteBehindStats(
    long depth,
    long deadLetters,
    Duration lag,
    long accepted,
    long rejected,
    long flushed,
    long writerFailures,
    long takeovers) {}
