package io.l1l2.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

class GateTest {
  @Test
  void holdsAThreadUntilOpened() {
    var gate = new Gate();
    var loader =
        new FutureTask<>(
            () -> {
              gate.pass();
              return "loaded";
            });
    new Thread(loader).start();
    gate.awaitArrival();
    assertThat(loader).isNotDone();
    gate.open();
    assertThat(loader).succeedsWithin(Duration.ofSeconds(30)).isEqualTo("loaded");
  }
}
