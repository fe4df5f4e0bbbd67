package io.l1l2.writebehind;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Hands one batch to the writer. A batch that fails is halved until the writes at fault stand
 * alone, and a part that is likely to hold one is halved without a call. If write after write fails
 * alone, the source is more likely down than every write bad, so the rest is left untried and loses
 * no attempt.
 *
 * <p>The worker takes the source for down once 32 writes in a row have failed alone, or 4 if none
 * was stored since the last outage, and backs off for up to 5 s. Retries go one at a time, after
 * the fresh writes, and get a sixteenth of a batch.
 *
 * <p>With one bad write in five, finding them takes about 0.9 calls per write. No search could
 * average fewer than 0.72, because a call only tells whether it failed.
 */
final class Delivery<K, V> {
  /** How many writes may fail alone in a row, by whether the source was last seen working. */
  private static final int PATIENCE = 32;

  private static final int PATIENCE_IN_DOUBT = 4;

  // By identity: under the user's KeyCodec, equal keys may be different entries.
  final Set<K> flushed = Collections.newSetFromMap(new IdentityHashMap<>());
  final IdentityHashMap<K, Throwable> failed = new IdentityHashMap<>();
  private final BatchWriter<K, V> writer;
  private final BooleanSupplier mayWrite;
  private final QueueMetrics metrics;
  private int patience;
  private boolean gaveUp;
  private @Nullable Throwable lastFailure;

  /** Creates a delivery that asks {@code mayWrite} before each call of the writer. */
  Delivery(
      BatchWriter<K, V> writer,
      BooleanSupplier mayWrite,
      boolean sourceWorked,
      QueueMetrics metrics) {
    this.writer = writer;
    this.mayWrite = mayWrite;
    this.metrics = metrics;
    patience = sourceWorked ? PATIENCE : PATIENCE_IN_DOUBT;
  }

  void deliver(List<Write<K, V>> writes) {
    if (writes.isEmpty()) {
      return;
    }
    if (patience == 0) {
      gaveUp = true;
    } else if (writes.size() == 1) {
      patience = call(writes) ? PATIENCE : patience - 1;
    } else if (!isLikelyToFail(writes) && call(writes)) {
      patience = PATIENCE;
    } else {
      // Shuffled, so that a run of bad writes does not hide the same good ones in every round.
      List<Write<K, V>> shuffled = new ArrayList<>(writes);
      Collections.shuffle(shuffled);
      deliver(shuffled.subList(0, writes.size() / 2));
      deliver(shuffled.subList(writes.size() / 2, writes.size()));
    }
  }

  /** Tries a write that has failed before. That it fails again says nothing about the source. */
  void retry(Write<K, V> write) {
    if (!isSourceDown()) {
      var unused = call(List.of(write));
    }
  }

  /** Whether writes were left untried because too many had failed. */
  boolean gaveUp() {
    return gaveUp;
  }

  boolean isSourceDown() {
    return gaveUp && flushed.isEmpty() && lastFailure != null;
  }

  @Nullable Throwable lastFailure() {
    return lastFailure;
  }

  /** Whether so many writes hold a bad one on average, going by those that are decided. */
  private boolean isLikelyToFail(List<Write<K, V>> writes) {
    return (long) writes.size() * failed.size() > flushed.size() + failed.size();
  }

  /** Tells whether the writer stored them. */
  private boolean call(List<Write<K, V>> writes) {
    if (!mayWrite.getAsBoolean()) {
      return false;
    }
    try {
      writer.write(List.copyOf(writes));
    } catch (Throwable e) { // After an interrupt, mayWrite tells whether it meant "stop".
      metrics.writerFailures.increment();
      lastFailure = e;
      if (writes.size() == 1) {
        failed.put(writes.get(0).key(), e);
      }
      return false;
    }
    writes.forEach(write -> flushed.add(write.key()));
    metrics.flushed.add(writes.size());
    return true;
  }
}
