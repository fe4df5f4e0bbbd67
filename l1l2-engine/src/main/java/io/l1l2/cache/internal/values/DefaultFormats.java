package io.l1l2.cache.internal.values;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.l1l2.serialization.internal.AllowedClasses;
import io.l1l2.serialization.internal.DefaultCodec;
import io.l1l2.serialization.internal.ValueFormat;
import java.lang.reflect.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The formats of a node's caches that have the default codec. A codec is larger than all the rest
 * of an idle cache, so caches that are defined alike share one, for as long as any of them is left.
 */
public final class DefaultFormats {
  /**
   * All that a format depends on.
   *
   * @param definer a class of the application that defined the cache
   * @param context the defining thread's class loader, in which the codec looks for classes
   */
  public record Recipe(
      Type valueType,
      List<Class<?>> subtypes,
      List<String> packages,
      Class<?> definer,
      @Nullable ClassLoader context,
      int maxValueBytes) {}

  private final Cache<Recipe, ValueFormat<?>> formats =
      Caffeine.newBuilder().executor(Runnable::run).weakValues().build();

  @SuppressWarnings("unchecked") // The recipe has the type.
  public <V> ValueFormat<V> of(Recipe recipe) {
    return (ValueFormat<V>) formats.get(recipe, DefaultFormats::create);
  }

  private static ValueFormat<?> create(Recipe recipe) {
    var allowed = new AllowedClasses();
    allowed.addApplicationOf(recipe.definer());
    recipe.packages().forEach(allowed::addPackage);
    return new ValueFormat<>(
        DefaultCodec.of(recipe.valueType(), recipe.subtypes(), allowed), recipe.maxValueBytes());
  }
}
