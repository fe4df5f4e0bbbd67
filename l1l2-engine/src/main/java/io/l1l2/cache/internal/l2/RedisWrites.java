package io.l1l2.cache.internal.l2;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.l1l2.bus.Position;
import io.l1l2.bus.Reply;
import io.l1l2.bus.Request;
import io.l1l2.cache.CachePolicy;
import io.l1l2.cache.internal.model.Address;
import io.l1l2.cache.internal.model.CacheSpec;
import io.l1l2.cache.internal.model.Lifetime;
import java.security.SecureRandom;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.redisson.client.RedisOutOfMemoryException;

/**
 * Sends one cache's puts and write-throughs to Redis.
 *
 * <p>A script may run late or twice, and must then never bring an old value back. So {@code
 * put.lua} stores only if the log shows no change since the put began. Otherwise, and at the end of
 * a write-through, the writer gets a lease, which only a caller that is still waiting can fill.
 *
 * <p>A put carries the position up to which its node has heard the log. If the script finds a
 * change after that, the node catches up before it chooses the value's lifetime.
 */
final class RedisWrites implements RemoteWrites {
  /** How long a key stays out of L2 after a writer has died, and how long one may be cut off. */
  private static final long GUARD_MILLIS = 10_000;

  // The roles in which invalidate.lua can be called.
  private static final String PUT_NOTHING = "p";
  private static final String BEGIN = "b";
  private static final String END = "e";

  private static final SecureRandom RANDOM = new SecureRandom();

  private final Connection redis;
  private final Fills fills;
  private final String schema;
  private final String leaseMillis;
  private final String lagMillis;
  private final String floorMillis;
  private final long guardMillis;

  RedisWrites(CacheSpec<?, ?> spec, Connection redis, Fills fills) {
    this.redis = redis;
    this.fills = fills;
    CachePolicy policy = spec.policy();
    schema = spec.format().fingerprint();
    leaseMillis = Long.toString(redis.leases().leaseMillis(1));
    lagMillis = Long.toString(policy.sourceLag().toMillis());
    floorMillis = Long.toString(policy.ttl().toMillis());
    // A guard is renewed after each quarter of its time, so at least three quarters are left when
    // its writer dies. Those must cover the source's lag behind the last commit.
    guardMillis = GUARD_MILLIS + policy.sourceLag().toMillis() * 4 / 3;
  }

  @Override
  public boolean ordersWrites() {
    return true;
  }

  @Override
  public CompletableFuture<WriteReply> put(
      InvalidationRequest request,
      Address address,
      Supplier<Lifetime> asked,
      byte @Nullable [] payload) {
    Position since = redis.bus().delivered(address.shard());
    Lifetime lifetime = asked.get();
    Request put =
        Scripts.request(
            address,
            List.of(schema, leaseMillis, lagMillis, floorMillis, since == null ? "" : since.text()),
            Scripts.withVersion(
                request.version(),
                Wire.bytes(address.subject()),
                Wire.bytes(StoredValue.millis(lifetime)),
                StoredValue.body(lifetime, payload)));
    // A full Redis refuses put.lua, but the old value must go all the same.
    CompletableFuture<Reply> answer =
        put.reply()
            .exceptionallyCompose(
                failure ->
                    failure instanceof RedisOutOfMemoryException
                        ? send(request.inRole(redis.keyspace(), PUT_NOTHING))
                        : put.reply());
    Connection.Write write = redis.write(1);
    redis.scripts().put().submit(fills.releasingLateLease(put, address));
    return write
        .settle(request, answer, reply -> meaningOf(reply, address))
        .thenCompose(
            reply ->
                reply instanceof WriteReply.Leased leased
                    ? afterCatchingUp(leased, address, answer.join().head())
                    : completedFuture(reply));
  }

  /** A lease is of no use to a put until this node knows whether another write overtook it. */
  private CompletableFuture<WriteReply> afterCatchingUp(
      WriteReply.Leased leased, Address address, Position head) {
    Position delivered = redis.bus().delivered(address.shard());
    if (delivered != null && delivered.seq() >= head.seq()) {
      return completedFuture(leased);
    }
    return redis
        .bus()
        .catchUp(address.shard(), head)
        .thenApply(
            caughtUp -> {
              if (caughtUp) {
                return leased;
              }
              leased.lease().release();
              return new WriteReply.Removed(leased.outcome());
            });
  }

  @Override
  public CompletableFuture<WriteReply> putNothing(InvalidationRequest request) {
    Request sent = request.inRole(redis.keyspace(), PUT_NOTHING);

    return redis
        .write(1)
        .settle(
            request,
            send(sent),
            reply -> new WriteReply.Removed(Outcome.at(request.shard(), reply.head())));
  }

  @Override
  public CompletableFuture<Guard> guard(InvalidationRequest request, Address address) {
    String writer = Wire.token(RANDOM.nextLong());
    return sendLeasing(request, address, BEGIN, writer, Long.toString(guardMillis))
        .thenApply(begun -> new WriterGuard(address, writer, begun));
  }

  /**
   * The lease that comes with a guard serves as proof: any other write or invalidation takes it
   * away, and without it the end grants no lease to store the value.
   */
  private final class WriterGuard implements Guard {
    private final Address address;
    private final String writer;

    private final String proof;

    WriterGuard(Address address, String writer, WriteReply begun) {
      this.address = address;
      this.writer = writer;

      redis.leases().holdWriterGuard(address, writer, guardMillis);
      if (begun instanceof WriteReply.Leased leased) {
        redis.leases().hold(leased.lease().terms(), redis.leases().leaseMillis(1));
        proof = leased.lease().terms().token();
      } else {
        proof = "";
      }
    }

    @Override
    public CompletableFuture<WriteReply> end(InvalidationRequest request, boolean hasValue) {
      return sendLeasing(request, address, END, writer, hasValue ? proof : "")
          .whenComplete(
              (reply, failure) -> {
                redis.leases().forget(writer);
                redis.leases().forget(proof);
              });
    }
  }

  private CompletableFuture<WriteReply> sendLeasing(
      InvalidationRequest request, Address address, String role, String... details) {
    Request sent =
        request.inLeasingRole(
            address, List.of(role, fills.leaseName(), leaseMillis), List.of(details));

    return redis
        .write(1)
        .settle(
            request,
            send(fills.releasingLateLease(sent, address)),
            reply -> meaningOf(reply, address));
  }

  private CompletableFuture<Reply> send(Request invalidation) {
    redis.scripts().invalidate().submit(invalidation);
    return invalidation.reply();
  }

  private WriteReply meaningOf(Reply reply, Address address) {
    Outcome outcome = Outcome.at(address.shard(), reply.head());
    StoredAt stored = Replies.storedAt(reply);
    if (stored != null) {
      return new WriteReply.Stored(outcome, stored);
    }
    LeaseTerms lease = Replies.lease(reply, address, fills.leaseName());
    return lease == null
        ? new WriteReply.Removed(outcome)
        : new WriteReply.Leased(outcome, new Lease(lease, fills));
  }
}
