package io.l1l2.bus;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class WindowTest {
  private final Window window = new Window(MILLISECONDS.toNanos(200));

  @Test
  void moreSmallTripsOverlapTheFurtherAwayRedisIs() {
    window.adapt(1, 600_000, true, false);
    assertThat(window.smallTrips()).isEqualTo(4);

    window.adapt(1, 60_000, true, false);
    assertThat(window.smallTrips()).isEqualTo(2);
  }

  @Test
  void aSlowTripToANearRedisDoesNotMakeItSeemFar() {
    window.adapt(1, 60_000, true, false);
    window.adapt(1, 5_000_000, true, false);

    assertThat(window.smallTrips()).isEqualTo(2);
  }
}
