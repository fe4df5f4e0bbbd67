package io.l1l2.spring;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/** Finds the application's classes in a value, for one whose declared type does not name them. */
final class ValueClasses {
  private ValueClasses() {}

  static Set<Class<?>> of(Object value) {
    Set<Class<?>> classes = new HashSet<>();
    Set<Object> visited = Collections.newSetFromMap(new IdentityHashMap<>());
    List<@Nullable Object> pending = new ArrayList<>(List.of(value));
    while (!pending.isEmpty()) {
      Object next = pending.remove(pending.size() - 1);
      if (next == null || !visited.add(next)) {
        continue;
      }
      if (next instanceof Enum<?> constant) {
        classes.add(constant.getDeclaringClass());
      } else if (next instanceof Object[] array) {
        classes.add(array.getClass());
        pending.addAll(Arrays.asList(array));
      } else if (!isJdk(next.getClass())) {
        classes.add(next.getClass());
        pending.addAll(fieldsOf(next));
      } else if (next instanceof Collection<?> collection) {
        pending.addAll(collection);
      } else if (next instanceof Map<?, ?> map) {
        pending.addAll(map.keySet());
        pending.addAll(map.values());
      } else if (next instanceof Optional<?> optional) {
        pending.add(optional.orElse(null));
      }
    }
    return classes;
  }

  static boolean isJdk(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    return loader == null || loader == ClassLoader.getPlatformClassLoader();
  }

  /** The values of the fields that hold an object's state, in the order of their names. */
  static List<@Nullable Object> fieldsOf(Object object) {
    List<Field> fields = new ArrayList<>();
    ReflectionUtils.doWithFields(
        object.getClass(),
        fields::add,
        field ->
            (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0
                && !field.isSynthetic()
                && field.trySetAccessible());
    fields.sort(Comparator.comparing(Field::getName));
    List<@Nullable Object> values = new ArrayList<>();
    fields.forEach(field -> values.add(ReflectionUtils.getField(field, object)));
    return values;
  }
}
