package io.l1l2.cache.internal.concurrent;

import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.bus.UpkeepThread;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;

class TicksTest {
  private final Ticks ticks = new Ticks(new UpkeepThread(Thread::new));
  private final Ticks.Sleeper sleeper = ticks.sleeper();
  private int steps;

  private void start(BooleanSupplier step) {
    sleeper.start(
        () -> {
          steps++;
          return step.getAsBoolean();
        });
  }

  private int stepsInTenTicks() {
    int before = steps;
    for (int i = 0; i < 10; i++) {
      ticks.tick();
    }
    return steps - before;
  }

  @Test
  void aStepRunsWhileItIsBusyAndThenOnlyWhenWoken() {
    start(() -> steps < 3);
    assertThat(stepsInTenTicks()).isEqualTo(3);

    sleeper.wake();
    sleeper.wake();
    assertThat(stepsInTenTicks()).isEqualTo(1);

    sleeper.stop();
    sleeper.wake();
    assertThat(stepsInTenTicks()).isZero();
  }

  @Test
  void workThatComesAsTheStepEndsGetsAnotherTick() {
    start(
        () -> {
          if (steps == 1) {
            CompletableFuture.runAsync(sleeper::wake).join();
          }
          return false;
        });
    assertThat(stepsInTenTicks()).isEqualTo(2);
  }

  @Test
  void aStepThatThrowsIsTriedAgain() {
    start(
        () -> {
          if (steps == 1) {
            throw new IllegalStateException("Thrown by the test");
          }
          return false;
        });
    assertThat(stepsInTenTicks()).isEqualTo(2);
  }
}
