package io.l1l2.spring;

import io.l1l2.serialization.Codec;
import io.l1l2.serialization.DecodeException;
import io.l1l2.serialization.EncodeException;
import io.l1l2.serialization.KryoCodec;
import java.lang.reflect.Type;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.ResolvableType;

/**
 * The codec of a cache whose values have no single declared type. Format 1 is the digest of a
 * schema's fingerprint, then that schema's bytes.
 *
 * <p>A node decodes only with schemas that it has derived itself: from return types, from settings,
 * or from values that its own code has stored. Bytes never name a class, and an unknown digest is a
 * miss. The types known at start-up also make the cache's fingerprint, so that applications and
 * releases that differ in them keep separate copies and do not replace each other's.
 */
final class ValueCodec implements Codec<Object> {
  private static final Logger log = LoggerFactory.getLogger(ValueCodec.class);
  private static final int MAX_SCHEMAS = 256;

  private record Schema(Class<?> root, String id, Codec<Object> codec) {}

  private final List<Class<?>> listed;
  private final String fingerprint;
  private final Set<Type> seen = ConcurrentHashMap.newKeySet();
  private final Map<String, Schema> byId = new ConcurrentHashMap<>();
  private final List<Schema> declared = new CopyOnWriteArrayList<>();
  private final Map<Set<Class<?>>, Schema> learned = new ConcurrentHashMap<>();

  ValueCodec(Set<Type> types, List<Class<?>> listed) {
    this.listed = listed;
    types.stream().sorted(Comparator.comparing(Type::getTypeName)).forEach(this::allow);
    fingerprint = "spring 1 " + new TreeSet<>(byId.keySet());
    allow(Object.class);
  }

  /** Admits a type that the application's code has declared. */
  void allow(Type type) {
    if (!seen.contains(type)) {
      add(type);
    }
  }

  private synchronized void add(Type type) {
    try {
      if (!seen.contains(type)) {
        declared.add(schema(type, listed));
      }
    } catch (IllegalArgumentException e) {
      log.info("The classes behind {} will be taken from its values. {}", type, e.getMessage());
    }
    seen.add(type);
  }

  @Override
  public String fingerprint() {
    return fingerprint;
  }

  @Override
  public byte[] encode(Object value) {
    byte[] bytes = encodeAsDeclared(value);
    if (bytes == null && !ValueClasses.isJdk(value.getClass())) {
      // As its own class, it is readable by whoever asks for that class.
      allow(value instanceof Enum<?> constant ? constant.getDeclaringClass() : value.getClass());
      bytes = encodeAsDeclared(value);
    }
    return bytes != null ? bytes : encodeAsFound(value);
  }

  private byte @Nullable [] encodeAsDeclared(Object value) {
    for (Schema schema : declared) {
      try {
        if (schema.root().isInstance(value)) {
          return encode(schema, value);
        }
      } catch (EncodeException e) {
        // It holds a class that this type does not lead to. The last attempt reports any other
        // fault.
      }
    }
    return null;
  }

  private byte[] encodeAsFound(Object value) {
    Set<Class<?>> classes = ValueClasses.of(value);
    classes.addAll(listed);
    if (learned.size() >= MAX_SCHEMAS && !learned.containsKey(classes)) {
      throw new EncodeException(
          "Values hold too many mixes of undeclared classes. List them in l1l2.caches.<name>.types");
    }
    return encode(learned.computeIfAbsent(classes, all -> schema(Object.class, all)), value);
  }

  @Override
  public Object decode(byte[] bytes, int offset, int length) {
    Schema schema =
        length < Digest.BYTES
            ? null
            : byId.get(HexFormat.of().formatHex(bytes, offset, offset + Digest.BYTES));
    if (schema == null) {
      throw new DecodeException("The value is of a type that this node has not met");
    }
    return schema.codec().decode(bytes, offset + Digest.BYTES, length - Digest.BYTES);
  }

  private static byte[] encode(Schema schema, Object value) {
    byte[] body = schema.codec().encode(value);
    return ByteBuffer.allocate(Digest.BYTES + body.length)
        .put(HexFormat.of().parseHex(schema.id()))
        .put(body)
        .array();
  }

  private Schema schema(Type type, Collection<Class<?>> subtypes) {
    Codec<Object> codec = KryoCodec.of(type, subtypes);
    var schema =
        new Schema(ResolvableType.forType(type).toClass(), Digest.hex(codec.fingerprint()), codec);
    byId.put(schema.id(), schema);
    return schema;
  }
}
