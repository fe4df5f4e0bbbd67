package io.l1l2.tenants;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Arrays;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Times every change on default settings, so it needs a quiet machine. */
@Tag("soak")
class PropagationTimeTest {
  @Test
  void everyChangeShowsOnTheOtherInstanceWithinASecond() throws Exception {
    try (var stack = new LocalStack()) {
      for (FlagChanges way : FlagChanges.values()) {
        var times = new Duration[100];
        for (int i = 0; i < times.length; i++) {
          times[i] = way.flip(stack);
        }
        Arrays.sort(times);
        Duration slowest = times[times.length - 1];
        System.out.printf(
            "%s, %d changes: median %d ms, slowest %d ms%n",
            way, times.length, times[times.length / 2].toMillis(), slowest.toMillis());
        assertThat(slowest).isLessThan(Duration.ofSeconds(1));
      }
    }
  }
}
