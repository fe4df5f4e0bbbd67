package io.l1l2.cache.internal.values;

import io.l1l2.bus.LogThrottle;
import io.l1l2.bus.NodeClock;
import io.l1l2.cache.internal.metrics.Counters;
import io.l1l2.cache.internal.model.CacheSpec;
import io.l1l2.cache.internal.model.Sharing;
import io.l1l2.cache.internal.model.Snapshot;
import io.l1l2.serialization.DecodeException;
import io.l1l2.serialization.EncodeException;
import io.l1l2.serialization.internal.Immutability;
import io.l1l2.serialization.internal.ValueFormat;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.Arrays;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps one cache's callers from changing each other's values. An immutable value is shared. Of any
 * other, the cache keeps the encoded form, and each read decodes its own copy.
 */
public final class Isolation<V> {
  private static final Logger log = LoggerFactory.getLogger(Isolation.class);

  /**
   * A value that a loader or writer gave to the cache.
   *
   * @param payload its bytes for Redis, if they were asked for and it has any
   * @param failure why it has none
   */
  @SuppressWarnings("ArrayRecordComponent") // Never changed.
  public record Taken<V>(
      Snapshot<V> snapshot, byte @Nullable [] payload, @Nullable EncodeException failure) {}

  /** A value from Redis, and the instance that is left over for the reader who fetched it. */
  public record Decoded<V>(Snapshot<V> snapshot, @Nullable V spare) {}

  /** The unmodifiable copy that was made of a value, and how the value was encoded at the time. */
  @SuppressWarnings("ArrayRecordComponent") // Never changed.
  private record Frozen<V>(WeakReference<V> of, byte[] payload, WeakReference<V> copy) {}

  /** The payload of a larger value is not worth holding on to. */
  private static final int LARGEST_REMEMBERED = 1024;

  private static final int SMALL = 256;
  private static final int HEAP_PER_SMALL_BYTE = 6;

  private final HeapSize heapSize = new HeapSize();
  private final Immutability immutability;
  private final String cache;
  private final ValueFormat<V> format;
  private final Sharing sharing;
  private final boolean alwaysDecodes;
  private final Counters counters;
  private final LogThrottle failureLog;
  private volatile @Nullable Frozen<V> lastFrozen;

  /**
   * @param alwaysDecodes whether even a shared value passes through the codec, so that a node with
   *     no Redis shows what another node would read
   */
  public Isolation(
      CacheSpec<?, V> spec, boolean alwaysDecodes, Counters counters, NodeClock clock) {
    failureLog = new LogThrottle(clock, Duration.ofSeconds(10));
    cache = spec.name();
    format = spec.format();
    immutability = format.immutability();
    sharing = spec.sharing();
    this.alwaysDecodes = alwaysDecodes;
    this.counters = counters;
  }

  /** Takes a snapshot of a value that its giver still has. A failure is counted and logged. */
  public Taken<V> take(@Nullable V value, boolean forRedis) {
    if (value == null) {
      return new Taken<>(Snapshot.absent(), null, null);
    }
    V shared = shareable(value, false);
    if (shared != null && !forRedis && !alwaysDecodes) {
      return new Taken<>(sharing(shared, 0), null, null);
    }
    try {
      byte[] payload = format.encode(value);
      Snapshot<V> snapshot =
          shared != null && !alwaysDecodes
              ? sharingOnce(value, shared, payload)
              : readBack(payload);
      if (forRedis) {
        counters.payload(payload.length);
      }
      return new Taken<>(snapshot, payload, null);
    } catch (EncodeException e) {
      counters.count(Counters.Event.ENCODE_FAILURE);
      if (failureLog.allows()) {
        log.error(
            "Cache '{}' cannot store a value, so {} loads it for itself: {}",
            cache,
            shared != null ? "every node" : "every caller",
            e.getMessage(),
            e);
      }
      return new Taken<>(shared != null ? sharing(shared, 0) : Snapshot.uncopyable(), null, e);
    }
  }

  /** Reads a stored value, or throws {@link DecodeException}. */
  public Decoded<V> decode(byte[] bytes, int offset, int length) {
    V value = format.decode(bytes, offset, length);
    int size = ValueFormat.plainSize(bytes, offset, length);
    V shared = shareable(value, true);
    if (shared != null) {
      return new Decoded<>(sharing(shared, size), null);
    }
    Supplier<V> shallow = immutability.shallowCopies(value);
    return shallow != null
        ? new Decoded<>(new Snapshot<>(null, shallow, heapBytes(value, size)), null)
        : new Decoded<>(new Snapshot<>(null, format.copies(bytes, offset, length), size), value);
  }

  /**
   * A loader often returns one instance for many keys, such as a default. While it stays as it was,
   * those keys share one unmodifiable copy too, which saves memory and cache misses.
   */
  @SuppressWarnings("ReferenceEquality")
  private Snapshot<V> sharingOnce(V given, V shared, byte[] payload) {
    V kept = shared;
    if (shared != given && payload.length <= LARGEST_REMEMBERED) {
      Frozen<V> last = lastFrozen;
      V earlier =
          last != null && last.of().refersTo(given) && Arrays.equals(last.payload(), payload)
              ? last.copy().get()
              : null;
      if (earlier != null && earlier.equals(shared)) {
        kept = earlier;
      } else {
        lastFrozen = new Frozen<>(new WeakReference<>(given), payload, new WeakReference<>(shared));
      }
    }
    return sharing(kept, ValueFormat.plainSize(payload, 0, payload.length));
  }

  private Snapshot<V> sharing(V value, int encodedSize) {
    return new Snapshot<>(value, null, heapBytes(value, encodedSize));
  }

  /** {@code encodedSize} is zero if it is not known. A small value is not worth a closer look. */
  private int heapBytes(V value, int encodedSize) {
    if (encodedSize > 0 && encodedSize < SMALL) {
      return encodedSize * HEAP_PER_SMALL_BYTE;
    }
    return (int) Math.min(Math.max(encodedSize, heapSize.of(value)), 1 << 30);
  }

  private Snapshot<V> readBack(byte[] payload) {
    try {
      return decode(payload, 0, payload.length).snapshot();
    } catch (DecodeException e) {
      throw new EncodeException("The value cannot be read back. " + e.getMessage(), e);
    }
  }

  private @Nullable V shareable(V value, boolean decoded) {
    return sharing == Sharing.ALL
        ? value
        : immutability.shareable(value, decoded, sharing == Sharing.IMMUTABLE_RECORDS);
  }
}
