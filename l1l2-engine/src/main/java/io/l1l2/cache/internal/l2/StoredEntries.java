package io.l1l2.cache.internal.l2;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.l1l2.bus.Keyspace;
import io.l1l2.bus.LogThrottle;
import io.l1l2.bus.NodeClock;
import io.l1l2.bus.Reply;
import io.l1l2.cache.internal.metrics.Counters;
import io.l1l2.cache.internal.model.Basis;
import io.l1l2.cache.internal.model.CacheSpec;
import io.l1l2.cache.internal.model.Entry;
import io.l1l2.cache.internal.model.Input;
import io.l1l2.cache.internal.model.Lifetime;
import io.l1l2.cache.internal.model.Lifetimes;
import io.l1l2.cache.internal.model.Snapshot;
import io.l1l2.cache.internal.values.Isolation;
import io.l1l2.serialization.DecodeException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds one cache's value in a reply, and turns it into an entry. */
final class StoredEntries<V> {
  private static final Logger log = LoggerFactory.getLogger(StoredEntries.class);

  private final String cache;
  private final byte[] schema;
  private final Lifetimes<V> lifetimes;
  private final Isolation<V> isolation;
  private final Counters counters;
  private final LogThrottle failureLog;

  StoredEntries(
      CacheSpec<?, V> spec,
      Lifetimes<V> lifetimes,
      Isolation<V> isolation,
      Counters counters,
      NodeClock clock) {
    cache = spec.name();
    schema = Wire.bytes(spec.format().fingerprint());
    this.lifetimes = lifetimes;
    this.isolation = isolation;
    this.counters = counters;
    failureLog = LogThrottle.oncePerMinute(clock);
  }

  /** The value in a reply of {@code read.lua}, which has checked that it counts. */
  @Nullable StoredValue inScriptReply(Reply reply) {
    return Replies.isUnchanged(reply)
        ? StoredValue.unchanged(reply.body())
        : StoredValue.find(reply.body(), schema);
  }

  /** The value in an offer, if it was stored under the lease that the busy reply names. */
  @Nullable StoredValue inOffer(byte[] offer, Reply busy) {
    StoredValue stored = StoredValue.find(offer, schema);
    return stored != null && stored.token().equals(Replies.awaitedToken(busy)) ? stored : null;
  }

  /** The value that a plain read found, if it has neither expired nor been cleared. */
  @Nullable StoredValue inPlainRead(Reply reply) {
    StoredValue stored = StoredValue.find(reply.body(), schema);
    boolean counts =
        stored != null
            && stored.isUnder(reply.generation(), reply.common())
            && stored.expiry() > reply.serverMillis();
    return counts ? stored : null;
  }

  /** {@code known} is the entry whose version token the request carried. */
  Finding<V> decode(StoredValue stored, Reply reply, @Nullable Entry<V> known, Basis basis) {
    try {
      boolean unchanged = Replies.isUnchanged(reply);
      StoredValue.Meta meta = stored.meta(reply.serverMillis(), !unchanged);
      var value = new Isolation.Decoded<V>(Snapshot.absent(), null);
      if (unchanged) {
        value = new Isolation.Decoded<>(requireNonNull(known).snapshot(), null);
      } else if (stored.payloadLength() > 0) {
        value = isolation.decode(stored.bytes(), stored.payloadAt(), stored.payloadLength());
      }
      Lifetime lifetime =
          lifetimes.of(
              reply.sentAt() - MILLISECONDS.toNanos(meta.ageMillis()),
              MILLISECONDS.toNanos(meta.lifetimeMillis()),
              meta.loadNanos(),
              meta.provisional());
      return new Finding.Value<>(
          new Entry<>(value.snapshot(), meta.version(), lifetime, basis), value.spare());
    } catch (DecodeException | IllegalArgumentException e) {
      unreadable(e);
      return new Finding.Unusable<>();
    }
  }

  /** A derived value's inputs, or null if they cannot be read. */
  @Nullable List<Input> inputsOf(StoredValue stored, Keyspace keyspace) {
    try {
      return stored.inputs(keyspace);
    } catch (IllegalArgumentException e) {
      unreadable(e);
      return null;
    }
  }

  private void unreadable(RuntimeException e) {
    counters.count(Counters.Event.DECODE_FAILURE);
    if (failureLog.allows()) {
      log.warn(
          "Cache '{}' cannot read a value in Redis, and reloads it (logged once a minute): {}",
          cache,
          e.getMessage());
    }
  }
}
