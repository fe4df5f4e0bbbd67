package io.l1l2.spring;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Hands a property to one of the engine's builders, and names it if the builder refuses. */
final class Setting {
  private Setting() {}

  static <T> void apply(String property, @Nullable T value, Consumer<T> setter) {
    try {
      if (value != null) {
        setter.accept(value);
      }
    } catch (IllegalArgumentException | IllegalStateException | ArithmeticException e) {
      throw refuse(property, e.getMessage());
    }
  }

  static IllegalStateException refuse(String property, @Nullable String reason) {
    return new IllegalStateException("Invalid setting " + property + ": " + reason);
  }
}
