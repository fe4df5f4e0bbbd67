package io.l1l2.serialization;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.Spliterator;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** How containers are written: the comparator if they are sorted, the size, then the contents. */
final class ContainerShapes {
  /** The comparators that another JVM has too. Null is the natural order. */
  private static final List<@Nullable Comparator<?>> ORDERS =
      Arrays.asList(
          null,
          Comparator.naturalOrder(),
          Comparator.reverseOrder(),
          String.CASE_INSENSITIVE_ORDER);

  /** Creates an empty container for {@code size} elements or keys of a class. */
  interface EmptyContainer<C> {
    C create(int size, @Nullable Comparator<Object> order, Class<?> element);
  }

  private ContainerShapes() {}

  record CollectionShape(
      boolean sorted,
      Class<?> elementClass,
      Shape element,
      EmptyContainer<Collection<Object>> factory,
      Function<Collection<Object>, Object> finish)
      implements Shape {
    @Override
    public void write(ValueOutput out, Object value) {
      out.enter(value);
      if (sorted) {
        writeOrder(out, orderOf((Set<?>) value));
      }
      Collection<?> collection = (Collection<?>) value;
      int unwritten = collection.size();
      out.writeVarInt(unwritten, true);
      for (Object each : collection) {
        element.write(out, each);
        unwritten--;
      }
      finishWriting(out, value, unwritten);
    }

    @Override
    public Object read(ValueInput in) {
      in.enter();
      Comparator<Object> order = sorted ? readOrder(in) : null;
      int size = in.readSize();
      Collection<Object> collection = factory.create(size, order, elementClass);
      for (int i = 0; i < size; i++) {
        collection.add(element.read(in));
      }
      finishReading(in, size, collection.size());
      return finish.apply(collection);
    }
  }

  record MapShape(
      boolean sorted,
      Class<?> keyClass,
      Shape keys,
      Shape values,
      EmptyContainer<Map<Object, Object>> factory,
      Function<Map<Object, Object>, Object> finish)
      implements Shape {
    @Override
    public void write(ValueOutput out, Object value) {
      out.enter(value);
      if (sorted) {
        writeOrder(out, orderOf((Map<?, ?>) value));
      }
      Map<?, ?> map = (Map<?, ?>) value;
      int unwritten = map.size();
      out.writeVarInt(unwritten, true);
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        keys.write(out, entry.getKey());
        values.write(out, entry.getValue());
        unwritten--;
      }
      finishWriting(out, value, unwritten);
    }

    @Override
    public Object read(ValueInput in) {
      in.enter();
      Comparator<Object> order = sorted ? readOrder(in) : null;
      int size = in.readSize();
      Map<Object, Object> map = factory.create(size, order, keyClass);
      for (int i = 0; i < size; i++) {
        map.put(keys.read(in), values.read(in));
      }
      finishReading(in, size, map.size());
      return finish.apply(map);
    }
  }

  record OptionalShape(Shape content) implements Shape {
    @Override
    @SuppressWarnings("NullAway") // The content is a slot, which takes null.
    public void write(ValueOutput out, Object value) {
      out.enter(value);
      content.write(out, ((Optional<?>) value).orElse(null));
      out.leave();
    }

    @Override
    public Object read(ValueInput in) {
      in.enter();
      Object value = content.read(in);
      in.leave();
      return Optional.ofNullable(value);
    }
  }

  /** Returns a set's comparator, which only the spliterator reveals through a view. */
  static @Nullable Comparator<?> orderOf(Set<?> set) {
    if (set instanceof SortedSet<?> sorted) {
      return sorted.comparator();
    }
    Spliterator<?> elements = set.spliterator();
    return elements.hasCharacteristics(Spliterator.SORTED) ? elements.getComparator() : null;
  }

  static @Nullable Comparator<?> orderOf(Map<?, ?> map) {
    return map instanceof SortedMap<?, ?> sorted ? sorted.comparator() : orderOf(map.keySet());
  }

  private static void writeOrder(ValueOutput out, @Nullable Comparator<?> order) {
    int index = ORDERS.indexOf(order);
    if (index < 0) {
      throw new EncodeException(
          "A sorted collection's comparator, "
              + requireNonNull(order).getClass().getName()
              + ", cannot be rebuilt. Copy it into a List, LinkedHashSet or LinkedHashMap");
    }
    out.writeVarInt(index, true);
  }

  @SuppressWarnings("unchecked")
  private static @Nullable Comparator<Object> readOrder(ValueInput in) {
    return (Comparator<Object>) ORDERS.get(in.readIndex(ORDERS.size()));
  }

  private static void finishWriting(ValueOutput out, Object container, int unwritten) {
    if (unwritten != 0) {
      throw new EncodeException(
          "A " + container.getClass().getName() + " changed while it was being encoded");
    }
    out.leave();
  }

  private static void finishReading(ValueInput in, int declared, int distinct) {
    if (distinct != declared) {
      throw new DecodeException(
          "Only " + distinct + " of " + declared + " elements or keys are distinct");
    }
    in.leave();
  }
}
