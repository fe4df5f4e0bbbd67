package io.l1l2.serialization.internal;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.util.Collection;
import java.util.Currency;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a class tells about whether its objects can change.
 *
 * @param parts for {@link Kind#FIELDS}, all the instance fields; a record's are in its order
 * @param open the indices of those parts whose declared type does not settle the matter
 */
@SuppressWarnings("ArrayRecordComponent") // Never changed.
record Mutability(Kind kind, List<Field> parts, int[] open, @Nullable RecordMembers record) {
  enum Kind {
    NEVER,
    ALWAYS,
    /** Its fields are final, so it depends on what they hold. */
    FIELDS,
    /** A container that cannot be changed, so it depends on its contents. */
    FIXED,
    /** A read-only view, which changes with the collection behind it. */
    VIEW,
    /** One of the JDK's modifiable collections, which an unmodifiable copy can stand in for. */
    MODIFIABLE
  }

  private static final Set<Class<?>> SCALARS =
      Set.of(
          String.class,
          Boolean.class,
          Character.class,
          Byte.class,
          Short.class,
          Integer.class,
          Long.class,
          Float.class,
          Double.class,
          BigInteger.class,
          BigDecimal.class,
          UUID.class,
          URI.class,
          Locale.class,
          Currency.class,
          Pattern.class,
          Class.class,
          OptionalInt.class,
          OptionalLong.class,
          OptionalDouble.class);

  /** Classes that promise immutability for their subclasses, though they cache in fields. */
  private static final Set<String> IMMUTABLE_FAMILIES =
      Set.of(
          "java.lang.Enum",
          "java.nio.charset.Charset",
          "java.net.InetAddress",
          "com.google.protobuf.GeneratedMessage",
          "com.google.protobuf.GeneratedMessageV3",
          "com.google.protobuf.GeneratedMessageLite",
          "com.google.protobuf.ByteString");

  private static final Set<String> FIXED_FAMILIES =
      Set.of(
          "java.util.Optional",
          "java.util.KeyValueHolder",
          "com.google.common.collect.ImmutableCollection",
          "com.google.common.collect.ImmutableMap");

  static Mutability of(Class<?> type) {
    List<Class<?>> lineage =
        Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass).toList();
    if (SCALARS.contains(type)
        || (type.getPackageName().equals("java.time") && !Throwable.class.isAssignableFrom(type))
        || lineage.stream().map(Class::getName).anyMatch(IMMUTABLE_FAMILIES::contains)) {
      return of(Kind.NEVER);
    } else if (isFixedJdkCollection(type)
        || lineage.stream().map(Class::getName).anyMatch(FIXED_FAMILIES::contains)) {
      return of(Kind.FIXED);
    } else if (type.isArray()) {
      return of(Kind.ALWAYS);
    } else if (Schema.isJdk(type)
        && (Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type))) {
      return of(
          type.getName().startsWith("java.util.Collections$Unmodifiable")
              ? Kind.VIEW
              : Kind.MODIFIABLE);
    }
    try {
      return Constants.isSingleton(type) ? of(Kind.NEVER) : byFields(type, lineage);
    } catch (ReflectiveOperationException | NoClassDefFoundError cannotTell) {
      return of(Kind.ALWAYS);
    }
  }

  /** Whether it is one of {@code List.of}, {@code Collections.emptyList} and their kin. */
  static boolean isFixedJdkCollection(Class<?> type) {
    return (Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type))
        && Stream.of("ImmutableCollections$", "Collections$Empty", "Collections$Singleton")
            .anyMatch(start -> type.getName().startsWith("java.util." + start));
  }

  private static Mutability byFields(Class<?> type, List<Class<?>> lineage)
      throws ReflectiveOperationException {
    List<Field> fields = lineage.stream().flatMap(StoredField::instanceFields).toList();
    for (Field field : fields) {
      if (!Modifier.isFinal(field.getModifiers())
          || Schema.isJdk(field.getDeclaringClass())
          || !field.trySetAccessible()) {
        return of(Kind.ALWAYS);
      }
    }
    if (fields.stream().map(Field::getType).allMatch(Mutability::isNeverMutable)) {
      return of(Kind.NEVER);
    }
    RecordMembers record = type.isRecord() ? RecordMembers.of(type) : null;
    List<Field> parts = record != null ? record.fields() : fields;
    int[] open =
        IntStream.range(0, parts.size())
            .filter(i -> !isNeverMutable(parts.get(i).getType()))
            .toArray();
    return new Mutability(Kind.FIELDS, parts, open, record);
  }

  private static boolean isNeverMutable(Class<?> declared) {
    return declared.isPrimitive()
        || declared.isEnum()
        || (Modifier.isFinal(declared.getModifiers())
            && (SCALARS.contains(declared) || declared.getPackageName().equals("java.time")));
  }

  private static Mutability of(Kind kind) {
    return new Mutability(kind, List.of(), new int[0], null);
  }
}
