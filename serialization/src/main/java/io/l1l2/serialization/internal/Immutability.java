package io.l1l2.serialization.internal;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a value can be shared among readers because nobody can change it. It goes by the
 * value, not by its declared type, and takes whatever it cannot tell for mutable. Thread-safe.
 */
public final class Immutability {
  private static final Set<Class<?>> REPLACEABLE =
      Set.of(
          Iterable.class,
          Collection.class,
          List.class,
          Set.class,
          SortedSet.class,
          NavigableSet.class,
          Map.class,
          SortedMap.class,
          NavigableMap.class);

  /** After so many steps, objects are remembered: ones that are met often would take for ever. */
  private static final int STEPS_UNREMEMBERED = 10_000;

  private final Map<Class<?>, Mutability> byClass = new ConcurrentHashMap<>();

  /** Whether nobody can change the value, including whoever made it. */
  public boolean isImmutable(Object value) {
    return shareable(value, false, false) != null;
  }

  /**
   * Returns an immutable form of the value, or null if there is none.
   *
   * @param decoded whether it was just decoded, so that nobody has the collections behind its views
   * @param rebuild whether a record may be replaced by one with unmodifiable collections
   */
  @SuppressWarnings("unchecked")
  public <V> @Nullable V shareable(V value, boolean decoded, boolean rebuild) {
    if (of(value).kind() == Mutability.Kind.NEVER) {
      return value;
    }
    try {
      return (V) new Inspection(decoded, rebuild).visit(value, Object.class, 0);
    } catch (ReflectiveOperationException | RuntimeException cannotTell) {
      return null; // A view of an ORM's lazy collection, say. The codec has the next word.
    }
  }

  /**
   * Returns a quick way to copy a decoded array or JDK collection of immutable elements, or null
   * for any other value. The caller must hand out only the copies.
   */
  @SuppressWarnings("unchecked")
  public <V> @Nullable Supplier<V> shallowCopies(V value) {
    Class<?> type = value.getClass();
    Supplier<?> copies = null;
    if (type.isArray()) {
      int length = Array.getLength(value);
      copies =
          () -> {
            Object copy = Array.newInstance(type.getComponentType(), length);
            System.arraycopy(value, 0, copy, 0, length);
            return copy;
          };
    } else if (type == ArrayList.class) {
      copies = ((ArrayList<?>) value)::clone;
    } else if (type == HashSet.class || type == LinkedHashSet.class) {
      copies = ((HashSet<?>) value)::clone;
    } else if (type == HashMap.class || type == LinkedHashMap.class) {
      copies = ((HashMap<?, ?>) value)::clone;
    }
    return copies != null && shareable(contentsOf(value).stream().toList(), true, false) != null
        ? (Supplier<V>) copies
        : null;
  }

  private Mutability of(Object value) {
    Mutability known = byClass.get(value.getClass());
    return known != null ? known : byClass.computeIfAbsent(value.getClass(), Mutability::of);
  }

  /** A container's elements; a map's keys and values in turn. */
  private static Collection<?> contentsOf(Object container) {
    if (container instanceof Collection<?> collection) {
      return collection;
    } else if (container instanceof Map<?, ?> map) {
      List<@Nullable Object> contents = new ArrayList<>(2 * map.size());
      map.forEach(
          (key, value) -> {
            contents.add(key);
            contents.add(value);
          });
      return contents;
    } else if (container instanceof Map.Entry<?, ?> entry) {
      return List.of(entry.getKey(), entry.getValue());
    } else if (container instanceof Optional<?> optional) {
      return optional.stream().toList();
    }
    return container instanceof Object[] array ? Arrays.asList(array) : List.of();
  }

  /**
   * One look through a value. Each step returns the object, its replacement, or null for neither.
   */
  @SuppressWarnings("ReferenceEquality")
  private final class Inspection {
    private final boolean decoded;
    private final boolean rebuild;
    private int steps;
    private @Nullable IdentityHashMap<Object, Object> seen;

    Inspection(boolean decoded, boolean rebuild) {
      this.decoded = decoded;
      this.rebuild = rebuild;
    }

    /** {@code declared} is the type of the record component that holds the value, or Object. */
    @Nullable Object visit(Object value, Type declared, int depth)
        throws ReflectiveOperationException {
      Mutability mutability = of(value);
      if (mutability.kind() == Mutability.Kind.NEVER) {
        return value;
      } else if (seen != null && seen.containsKey(value)) {
        return seen.get(value);
      } else if (mutability.kind() == Mutability.Kind.ALWAYS || depth > KryoCodec.MAX_DEPTH) {
        return null;
      }
      if (++steps == STEPS_UNREMEMBERED) {
        seen = new IdentityHashMap<>();
      }
      int before = steps;
      Object result =
          mutability.kind() == Mutability.Kind.FIELDS
              ? visitFields(value, mutability, depth + 1)
              : visitContainer(value, mutability.kind(), declared, depth + 1);
      // A container's replacement holds only where it is declared alike.
      boolean holdsAnywhere = result == value || mutability.kind() == Mutability.Kind.FIELDS;
      if (seen != null && result != null && holdsAnywhere && steps - before > 16) {
        seen.put(value, result);
      }
      return result;
    }

    private @Nullable Object visitFields(Object value, Mutability mutability, int depth)
        throws ReflectiveOperationException {
      RecordMembers record = rebuild ? mutability.record() : null;
      List<Field> fields = mutability.parts();
      @Nullable Object @Nullable [] parts = null; // Those of its replacement, if it needs one.
      for (int i : mutability.open()) {
        Object part = fields.get(i).get(value);
        Object shared =
            part == null
                ? null
                : visit(
                    part, record != null ? fields.get(i).getGenericType() : Object.class, depth);
        if (shared != part) {
          if (shared == null || record == null) {
            return null;
          }
          parts = parts != null ? parts : partsOf(value, fields);
          parts[i] = shared;
        }
      }
      if (record == null || parts == null) {
        return value;
      }
      Object rebuilt = record.constructor().newInstance(parts);
      for (int i : mutability.open()) {
        if (fields.get(i).get(rebuilt) != parts[i]) {
          return shareable(rebuilt, true, false); // The constructor's own copy may be modifiable.
        }
      }
      return rebuilt;
    }

    private @Nullable Object[] partsOf(Object value, List<Field> fields)
        throws IllegalAccessException {
      @Nullable Object[] parts = new Object[fields.size()];
      for (int i = 0; i < parts.length; i++) {
        parts[i] = fields.get(i).get(value);
      }
      return parts;
    }

    private @Nullable Object visitContainer(
        Object value, Mutability.Kind kind, Type declared, int depth)
        throws ReflectiveOperationException {
      boolean fixed = kind == Mutability.Kind.FIXED || (kind == Mutability.Kind.VIEW && decoded);
      boolean byInterface =
          REPLACEABLE.contains(
              declared instanceof ParameterizedType generic ? generic.getRawType() : declared);
      if (!fixed && !byInterface) {
        return null;
      }
      Type[] arguments =
          declared instanceof ParameterizedType generic
                  && (byInterface || value instanceof Optional)
              ? generic.getActualTypeArguments()
              : new Type[] {Object.class};
      Collection<?> contents = contentsOf(value);
      List<@Nullable Object> shared = new ArrayList<>(contents.size());
      boolean replaced = !fixed;
      for (Object element : contents) {
        Object result =
            element == null
                ? null
                : visit(element, arguments[shared.size() % arguments.length], depth);
        if (result == null && element != null) {
          return null;
        }
        replaced |= result != element;
        shared.add(result);
      }
      return replaced ? Containers.unmodifiableLike(value, shared) : value;
    }
  }
}
