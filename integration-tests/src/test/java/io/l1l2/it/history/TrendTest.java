package io.l1l2.it.history;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TrendTest {
  private final Trend trend = new Trend(2);

  @Test
  void aSteadyLeakGrows() {
    IntStream.range(0, 30).forEach(i -> trend.add(20 + i));
    assertThat(trend.grew()).isTrue();
  }

  @Test
  void warmUpAndASpikeDoNot() {
    IntStream.range(0, 30).forEach(i -> trend.add(i == 25 ? 500 : 20 + 5 * Math.min(i, 9)));
    assertThat(trend).hasToString("65.0 to 65.0, flat");
  }

  @Test
  void aShortRunIsNotCalledFlat() {
    trend.add(1);
    assertThat(trend).hasToString("too few samples");
  }
}
