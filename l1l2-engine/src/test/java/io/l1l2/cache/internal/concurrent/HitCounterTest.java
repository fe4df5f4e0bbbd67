package io.l1l2.cache.internal.concurrent;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HitCounterTest {
  @Test
  void staysExactWhileItsTableGrowsAndCellsChangeHands() throws InterruptedException {
    var counter = new HitCounter();
    Runnable hits = () -> IntStream.range(0, 20_000).forEach(hit -> counter.count());
    long expected = 0;
    for (int threads = 1; threads <= 512; threads *= 2) {
      List<Thread> started = Stream.generate(() -> new Thread(hits)).limit(threads).toList();
      started.forEach(Thread::start);
      counter.freeCells();
      for (Thread thread : started) {
        thread.join();
      }
      expected += threads * 20_000L;
      assertThat(counter.sum()).isEqualTo(expected);
    }
  }
}
