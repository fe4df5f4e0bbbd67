package io.l1l2.serialization;

import tools.jackson.databind.JavaType;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.ObjectWriter;

/**
 * A codec that uses a Jackson 3 mapper, which the application must depend on itself.
 *
 * <p>The mapper decides what is written and what comes back. The fingerprint covers the classes
 * reachable from the declared type and the mapper's view of them, so a changed class is a miss.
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
    return of(mapper, mapper.constructType(type));
  }

  /** Returns the codec for a generic type, as {@link #of(ObjectMapper, Class)} does for a class. */
  public static <V> Codec<V> of(ObjectMapper mapper, TypeRef<V> type) {
    return of(mapper, mapper.constructType(type.type()));
  }

  private static <V> Codec<V> of(ObjectMapper mapper, JavaType type) {
    return new MapperCodec<>(
        JacksonSchema.describe(mapper, type), mapper.writerFor(type), mapper.readerFor(type));
  }

  private record MapperCodec<V>(String fingerprint, ObjectWriter writer, ObjectReader reader)
      implements StreamingCodec<V> {
    @Override
    public void write(V value, ValueOutput out) {
      writer.writeValue(out, value);
    }

    @Override
    public V decode(byte[] bytes, int offset, int length) {
      return reader.readValue(bytes, offset, length);
    }
  }
}
