package io.l1l2.serialization;

import io.l1l2.serialization.internal.MapperCodec;
import tools.jackson.databind.ObjectMapper;

/**
 * A codec that uses a Jackson 3 mapper, which the application must depend on itself.
 *
 * <p>The mapper decides what is written and what comes back. The fingerprint covers the classes
 * reachable from the declared type and the mapper's view of them, so a changed class is a miss.
 *
 * <p>That view includes annotations, subtypes, and the mapper's format, features, mix-ins, naming,
 * date settings and module names. Nothing checks that a value comes back equal: a small {@code
 * Long} behind {@code Object} returns as an {@code Integer}. For polymorphism, use {@code
 * JsonTypeInfo.Id.NAME}.
 */
public final class JacksonCodec {
  private JacksonCodec() {}

  /**
   * Returns the codec for a class.
   *
   * @throws IllegalArgumentException if the mapper would let bytes name a class, by default typing
   *     or {@code JsonTypeInfo.Id.CLASS}: no fingerprint can cover that
   */
  public static <V> Codec<V> of(ObjectMapper mapper, Class<V> type) {
    return MapperCodec.of(mapper, mapper.constructType(type));
  }

  /** Returns the codec for a generic type, as {@link #of(ObjectMapper, Class)} does for a class. */
  public static <V> Codec<V> of(ObjectMapper mapper, TypeRef<V> type) {
    return MapperCodec.of(mapper, mapper.constructType(type.type()));
  }
}
