package io.l1l2.cache;

import java.time.Duration;
import java.util.Objects;

/** Checks the values given to the builders, naming the setting and the value in each refusal. */
final class Settings {
  static final Duration LONGEST = Duration.ofDays(3650);

  private Settings() {}

  static Duration positive(String name, Duration value) {
    return between(name, value, Duration.ofMillis(1), LONGEST);
  }

  static Duration notNegative(String name, Duration value) {
    return between(name, value, Duration.ZERO, LONGEST);
  }

  static <T extends Comparable<T>> T between(String name, T value, T least, T most) {
    if (Objects.requireNonNull(value, name).compareTo(least) < 0 || value.compareTo(most) > 0) {
      throw new IllegalArgumentException(
          "%s must be from %s to %s, but is %s".formatted(name, least, most, value));
    }
    return value;
  }

  static int atLeast(String name, int value, int least) {
    return between(name, value, least, Integer.MAX_VALUE);
  }
}
