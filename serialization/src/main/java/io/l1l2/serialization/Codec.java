package io.l1l2.serialization;

import io.l1l2.serialization.internal.ValueFormat;

/**
 * Turns values into bytes and back. Implementations are thread-safe, and values are never null.
 *
 * <p>A codec may throw anything: {@link ValueFormat} reports it as an {@link EncodeException} or a
 * {@link DecodeException}.
 *
 * <p>Every codec gets a checksum, compression and the size limit from the cache.
 *
 * <h2>The default codec</h2>
 *
 * <p>Its fast path takes records, classes, enums, sealed hierarchies, generic and recursive types,
 * arrays, {@code Optional} and the JDK's collections. Its scalars are the primitives and their
 * wrappers, {@code String}, {@code BigInteger}, {@code BigDecimal}, {@code UUID}, {@code URI},
 * {@code Locale}, {@code Currency}, {@code Charset}, {@code BitSet}, the primitive optionals, the
 * value classes of {@code java.time}, and the dates and times of {@code java.util} and {@code
 * java.sql}. A declared {@code Object} admits those scalars and containers, {@code String[]},
 * {@code Object[]} and the listed subtypes. Sorted collections keep the natural order, its reverse
 * or {@code String.CASE_INSENSITIVE_ORDER}.
 *
 * <p>There, a class is stored as its fields, inherited ones included. Its no-argument constructor
 * runs if it has one. Otherwise no constructor does, and transient fields stay null or zero. An
 * object that a value refers to twice comes back as two copies.
 *
 * <p>Any other value is an object graph, where such an object comes back as one. A value that is
 * {@code Serializable} throughout comes back as Java's serialization returns it. Kryo writes the
 * others field by field, honouring Java's hooks, {@code KryoSerializable} and {@code
 * DefaultSerializer}. A constant comes back as the reader's own, so {@code ==} holds. That covers
 * Kotlin's {@code object}, and any singleton or immutable object in a static final field of its
 * class or a supertype.
 *
 * <p>Cached values are kept when methods, static or transient fields, the order of a class's fields
 * or the class loader change. They are a miss when fields, record components, enum constants,
 * subtypes or class names change, or when components or constants are reordered.
 *
 * <p>In an object graph each class also carries a hash of its fields and its {@code
 * serialVersionUID}. So a class with other fields is a miss even if that number is fixed, and so is
 * a {@code Serializable} class that has none and whose methods changed. Where the fingerprint
 * cannot see such a class, as behind an {@code Object} field, two releases share one place in
 * Redis. During a deployment, each node may then reload that key once per {@code localTtl}.
 *
 * <p>Writing stops as soon as a value passes its size limit. Reading refuses declared sizes that
 * the bytes could not hold, before it allocates.
 */
public interface Codec<V> {
  /**
   * Returns any text that changes whenever bytes written earlier could be misread. Nodes share
   * values only if their fingerprints are equal.
   */
  String fingerprint();

  /** Returns the bytes of a value. */
  byte[] encode(V value);

  /** Returns the value in a range of {@code bytes}, which must be left unchanged. */
  V decode(byte[] bytes, int offset, int length);
}
