package io.l1l2.cache;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.failsafe.RateLimiter;
import io.l1l2.bus.Reply;
import io.l1l2.bus.Request;
import io.l1l2.serialization.DecodeException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One cache's L2: turns reads and fills into requests, and replies into entries. */
final class RemoteTier<V> {
  private static final Logger log = LoggerFactory.getLogger(RemoteTier.class);
  private static final byte[] NOTHING = {};
  private static final Duration LEAST_FENCE_TIME = Duration.ofMinutes(1);

  private final RedisLink redis;
  private final CacheSpec<?, V> spec;
  private final Lifetimes<V> lifetimes;
  private final Counters counters;
  private final String valueField;
  private final byte[] plainRead;
  private final String leaseField;
  private final String fenceField;

  private final String fenceTime;
  private final RateLimiter<Object> absenceBudget;
  private final RateLimiter<Object> decodeLog =
      RateLimiter.burstyBuilder(1, Duration.ofMinutes(1)).build();

  RemoteTier(RedisLink redis, CacheSpec<?, V> spec, Lifetimes<V> lifetimes, Counters counters) {
    this.redis = redis;
    this.spec = spec;
    this.lifetimes = lifetimes;
    this.counters = counters;
    CachePolicy policy = spec.policy();
    String schema = spec.format().fingerprint();
    valueField = "v" + schema;
    leaseField = "l" + schema;
    fenceField = "f" + schema;

    fenceTime = Wire.time(Math.max(LEAST_FENCE_TIME.toMillis(), policy.loadTimeout().toMillis()));
    plainRead = options(Call.OnMiss.LOAD, NOTHING, false, 1);
    absenceBudget =
        RateLimiter.burstyBuilder(policy.maxAbsentEntries(), policy.absentTtl().plusMillis(1))
            .build();
  }

  String leaseField() {
    return leaseField;
  }

  /** Whether Redis may be asked: it is up, and no invalidation of the key is waiting for it. */
  boolean canRead(Address address) {
    return redis.bus.isUp(address.shard()) && !redis.replay.covers(address);
  }

  /**
   * A request for a key's value.
   *
   * @param version the token of a value that the caller has, or nothing
   * @param replace whether that value counts as a miss, rather than as unchanged
   * @param keys how many keys are read with it
   */
  Request readRequest(
      Address address, Call.OnMiss onMiss, byte[] version, boolean replace, int keys) {
    byte[] options =
        onMiss == Call.OnMiss.LOAD
                && version.length == 0
                && redis.leases.leaseMillis(keys) == redis.leases.leaseMillis(1)
            ? plainRead
            : options(onMiss, version, replace, keys);
    return new Request(address.shard(), address.redisKeys(), List.of(options))
        .onLateReply(reply -> releaseLate(reply, address));
  }

  private byte[] options(Call.OnMiss onMiss, byte[] version, boolean replace, int keys) {
    String leaseTime = Wire.time(redis.leases.leaseMillis(keys));
    String use = replace ? "r" : "u";
    String claim =
        switch (onMiss) {
          case LOAD -> "l" + use + leaseTime;
          case FENCE -> "f" + use + fenceTime;
          case REPORT -> "-" + use + leaseTime;
        };
    byte[] head = Wire.bytes(claim + valueField + ":");
    return ByteBuffer.allocate(head.length + version.length).put(head).put(version).array();
  }

  void read(List<Request> requests) {
    redis.reads.submit(requests);
  }

  /** The lease or fence that a read was granted. A lease is renewed from now on. */
  @Nullable Lease claimIn(Reply reply, Address address, Call.OnMiss onMiss, int keys) {
    boolean fence = onMiss == Call.OnMiss.FENCE;
    Lease lease = Lease.in(reply.body(), reply.sentAt(), address, fence ? fenceField : leaseField);
    if (lease != null && !fence) {
      redis.leases.hold(lease, keys);
    }
    return lease;
  }

  /** Gives up a lease that was granted to a request whose caller had stopped waiting. */
  void releaseLate(byte[] reply, Address address) {
    Lease lease = Lease.in(reply, 0, address, leaseField);
    if (lease != null) {
      release(lease);
    }
  }

  /** Gives up a lease. A fence is shared, so it stays. */
  void release(Lease lease) {
    if (lease.field().equals(leaseField)) {
      redis.leases.release(lease);
    }
  }

  /**
   * The entry in a reply that has a value, or null if its bytes cannot be read.
   *
   * @param known the entry whose version the request carried
   */
  @Nullable Entry<V> entryIn(Reply reply, @Nullable Entry<V> known, Basis basis) {
    byte[] body = reply.body();
    try {
      StoredValue stored = StoredValue.parse(body);
      int length = body.length - stored.payloadAt();
      V value = null;
      if (body[0] == 'U') {
        value = requireNonNull(known).value;
      } else if (length > 0) {
        value = spec.format().decode(body, stored.payloadAt(), length);
      }
      Lifetime lifetime =
          lifetimes.of(
              reply.sentAt() - MILLISECONDS.toNanos(stored.ageMillis()),
              MILLISECONDS.toNanos(stored.lifetimeMillis()),
              stored.loadNanos(),
              stored.provisional());
      return new Entry<>(value, stored.version(), lifetime, basis);
    } catch (DecodeException | IllegalArgumentException e) {
      counters.count(Counters.Event.DECODE_FAILURE);
      if (decodeLog.tryAcquirePermit()) {
        log.warn(
            "Cache '{}' cannot read a value in Redis, and reloads it (logged once a minute): {}",
            spec.name(),
            e.getMessage());
      }
      return null;
    }
  }

  /** Whether this node may write another absence, so that unknown keys cannot fill Redis. */
  boolean admitsAbsence() {
    boolean admitted = absenceBudget.tryAcquirePermit();
    if (!admitted) {
      counters.count(Counters.Event.UNSTORED_ABSENCE);
    }
    return admitted;
  }

  /** Stores a value under a lease. The result is the reply if it was stored; it never fails. */
  CompletableFuture<@Nullable Reply> fill(
      Lease lease, Lifetime lifetime, byte @Nullable [] payload, OptionalLong sourceVersion) {
    Address address = lease.address();
    long expiry = lease.serverMillis() + StoredValue.millis(lifetime);
    var request =
        new Request(
            address.shard(),
            address.redisKeys(),
            List.of(
                Wire.bytes(lease.field()),
                Wire.bytes(Wire.time(expiry) + lease.token()),
                StoredValue.body(lifetime, payload == null ? NOTHING : payload),
                Wire.bytes(address.subject()),
                Wire.bytes(Wire.sortable(sourceVersion)),
                Wire.bytes(spec.policy().ttl().toMillis())));
    redis.fills.submit(request);
    return request
        .reply()
        .<@Nullable Reply>handle(
            (reply, failure) -> {
              if (reply == null) {
                release(lease);
                return null;
              }
              redis.leases.forget(lease.token());
              if (reply.body()[0] != '+') {
                counters.count(Counters.Event.REFUSED_FILL);
                return null;
              }
              return reply;
            });
  }
}
