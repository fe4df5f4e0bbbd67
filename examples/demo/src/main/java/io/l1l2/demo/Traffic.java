package io.l1l2.demo;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;

/** One reading thread per node. It pauses between bursts, so that Redis gets processor time too. */
final class Traffic implements AutoCloseable {
  private static final int ROUNDS_PER_BURST = 10;
  private static final long PAUSE_NANOS = 1_000_000;

  private final LongAdder reads = new LongAdder();
  private final List<CompletableFuture<Void>> readers;
  private volatile boolean stopped;

  Traffic(List<Service> nodes, Executor threads) {
    readers =
        nodes.stream().map(node -> CompletableFuture.runAsync(() -> read(node), threads)).toList();
  }

  /** The reads so far. Throws if one has failed. */
  long reads() {
    readers.forEach(reader -> reader.getNow(null));
    return reads.sum();
  }

  @Override
  public void close() {
    stopped = true;
    readers.forEach(CompletableFuture::join);
  }

  private void read(Service node) {
    while (!stopped) {
      for (int round = 0; round < ROUNDS_PER_BURST; round++) {
        node.serve();
        reads.add(FlagTable.NAMES.size());
      }
      LockSupport.parkNanos(PAUSE_NANOS);
    }
  }
}
