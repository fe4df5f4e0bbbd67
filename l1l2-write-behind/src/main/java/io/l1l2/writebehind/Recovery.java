package io.l1l2.writebehind;

import io.l1l2.bus.Request;
import io.l1l2.writebehind.KeptWrites.Kept;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells a shard's new epoch what this node knows. A write keeps its version, and for each key the
 * highest version wins, whichever node tells first. Flushing is held meanwhile, because of this:
 *
 * <ol>
 *   <li>Node A accepts a write of a key.
 *   <li>Node B accepts a later one, which is flushed.
 *   <li>Redis loses everything before A has seen that.
 *   <li>A queues its write again. Flushed now, it would undo B's.
 *   <li>B tells which version it saw flushed, and that takes A's write out of the queue.
 * </ol>
 *
 * <p>Each step may be repeated. What cannot be made good leaves a dead letter.
 *
 * <p>The hold lasts until {@code takeoverAfter} has passed since the last node reported, and until
 * any batch that is still in a writer is done. New writes are accepted meanwhile. The dead letter
 * for a node that is missing names no key, and goes by itself if that node comes back.
 */
final class Recovery {
  private static final Logger log = LoggerFactory.getLogger(Recovery.class);

  /** What a look showed: also the number of dead writes, and the other nodes, one on a line. */
  record Sight(QueueStatus status, long deadWrites, String otherNodes) {}

  private final RedisQueue<?, ?> queue;
  private final int shard;
  private final String epoch;
  private final KeptWrites kept;
  private final QueueMetrics metrics;
  private final long hold;
  private final String notice;
  private final List<String> lost = new ArrayList<>();
  private int requeued;

  Recovery(
      RedisQueue<?, ?> queue,
      int shard,
      String epoch,
      KeptWrites kept,
      QueuePolicy policy,
      QueueMetrics metrics) {
    this.queue = queue;
    this.shard = shard;
    this.epoch = epoch;
    this.kept = kept;
    this.metrics = metrics;
    hold = policy.takeoverAfter().toMillis();
    notice = queue.subjectOfNoKey(shard);
  }

  /** Tells whether Redis has heard it all, given the last sight of the queue before the loss. */
  boolean run(Sight before, List<Kept> inDoubt) {
    boolean done = recall(before) && requeue(inDoubt) && tellFlushed();
    metrics.requeued.add(requeued);
    if (done || requeued > 0) {
      log.warn(
          "Redis may have lost part of the queue of cache '{}' in shard {}; this node has queued {} writes again",
          queue.name,
          shard,
          requeued);
    }
    if (!lost.isEmpty()) {
      log.error(
          "This node came back too late to keep the order of cache '{}': the source may lack the latest write of {} keys, such as {}",
          queue.name,
          lost.size(),
          lost.get(0));
    }
    return done;
  }

  private boolean recall(Sight before) {
    long lastVersion = Math.max(before.status().lastVersion(), kept.witness().version());
    return tell(
        List.of(before.otherNodes()),
        nodes ->
            queue.action(
                shard,
                "recall",
                epoch,
                hold,
                notice,
                lastVersion,
                kept.forgotten(),
                before.status().flushedUpTo(),
                before.deadWrites(),
                nodes),
        (nodes, answer) -> {});
  }

  private boolean requeue(List<Kept> writes) {
    return tell(
        writes.stream().sorted(Comparator.comparingLong(write -> write.version)).toList(),
        w ->
            queue.actionOn(
                w.subject,
                "requeue",
                epoch,
                hold,
                notice,
                w.subject,
                w.version,
                w.latestUpTo,
                w.body),
        (write, answer) -> {
          write.epoch = epoch;
          if (answer == 'Q') {
            requeued++;
            queue.engine.forget(write.subject);
          } else if (answer == 'F') {
            kept.settled(write.subject, write.version);
          } else if (answer == 'U') {
            kept.giveUp(write);
            lost.add(write.subject);
          }
        });
  }

  private boolean tellFlushed() {
    List<Map.Entry<String, Long>> versions = List.copyOf(kept.flushed().entrySet());
    return tell(
        versions,
        v -> queue.actionOn(v.getKey(), "flushed", epoch, hold, notice, v.getKey(), v.getValue()),
        (version, answer) -> {
          if (answer == 'O') {
            lost.add(version.getKey());
          }
        });
  }

  /** Sends a request for each item, and tells whether this epoch answered all of them. */
  private <T> boolean tell(
      List<T> items, Function<T, Request> requestOf, BiConsumer<T, Character> onAnswer) {
    List<@Nullable ByteBuffer> replies = queue.tryKeep(items.stream().map(requestOf).toList());
    boolean all = true;
    for (int i = 0; i < items.size(); i++) {
      ByteBuffer reply = replies.get(i);
      if (reply == null || reply.get(0) == '?') {
        all = false;
      } else {
        onAnswer.accept(items.get(i), (char) reply.get());
      }
    }
    return all;
  }
}
