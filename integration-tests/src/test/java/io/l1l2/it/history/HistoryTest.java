package io.l1l2.it.history;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The short run of the history checker. {@code scripts/soak} is the long one. */
class HistoryTest {
  private static final long SEED = 1;
  private static final int ASYNC_READS_PER_SECOND = 6_000;

  @Test
  void standaloneKeepsThePromisesUnderEveryFault() throws IOException {
    List<Fault> faults = Fault.possibleOn(Topology.STANDALONE);
    var run = new Run(Topology.STANDALONE, SEED);
    run.execute(faults, faults.size(), Duration.ZERO, ASYNC_READS_PER_SECOND);
    assertThat(run.failure()).isEmpty();
    assertThat(run.checker.staleness.outdatedReads()).as("reads that met the rules").isPositive();
    assertThat(run.checker.carriedRows.sum()).as("rows in derived values").isPositive();
    assertThat(run.checker.completeWaits).as("complete waits").isNotEmpty();
  }
}
