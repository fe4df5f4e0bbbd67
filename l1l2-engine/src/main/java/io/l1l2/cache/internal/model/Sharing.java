package io.l1l2.cache.internal.model;

import io.l1l2.cache.CachePolicy;
import io.l1l2.serialization.Codec;
import org.jspecify.annotations.Nullable;

/** Which of a cache's values its readers share. Each reader gets a copy of any other. */
public enum Sharing {
  /** Those that are immutable as they are. */
  IMMUTABLE,
  /** Also records that become immutable when their collections are made unmodifiable. */
  IMMUTABLE_RECORDS,
  ALL;

  /** A codec whose readers expect to change the collections in a record, as Spring's do. */
  public record KeepingCollectionsModifiable<V>(Codec<V> codec) implements Codec<V> {
    @Override
    public String fingerprint() {
      return codec.fingerprint();
    }

    @Override
    public byte[] encode(V value) {
      return codec.encode(value);
    }

    @Override
    public V decode(byte[] bytes, int offset, int length) {
      return codec.decode(bytes, offset, length);
    }
  }

  /** The codec is null for the default one. */
  public static Sharing of(CachePolicy policy, @Nullable Codec<?> codec) {
    if (policy.shareValues()) {
      return ALL;
    }
    return codec instanceof KeepingCollectionsModifiable ? IMMUTABLE : IMMUTABLE_RECORDS;
  }
}
