package io.l1l2.cache.internal.mirror;

import io.l1l2.cache.internal.l2.InvalidationRequest;
import io.l1l2.cache.internal.l2.RemoteWrites;
import io.l1l2.cache.internal.l2.WriteReply;
import io.l1l2.cache.internal.model.Address;
import io.l1l2.cache.internal.model.Lifetime;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One cache's puts and write-throughs, on both sides at once. The other side gets no value: this
 * node does not follow its log, and so cannot tell whether a value is the newest there.
 */
public final class MirroredWrites implements RemoteWrites {
  private final RemoteWrites home;
  private final RemoteWrites other;
  private final Mirror mirror;

  public MirroredWrites(RemoteWrites home, RemoteWrites other, Mirror mirror) {
    this.home = home;
    this.other = other;
    this.mirror = mirror;
  }

  @Override
  public boolean ordersWrites() {
    return home.ordersWrites();
  }

  @Override
  public CompletableFuture<WriteReply> put(
      InvalidationRequest request,
      Address address,
      Supplier<Lifetime> lifetime,
      byte @Nullable [] payload) {
    return both(
        home.put(request, address, lifetime, payload), other.putNothing(mirror.there(request)));
  }

  @Override
  public CompletableFuture<WriteReply> putNothing(InvalidationRequest request) {
    return both(home.putNothing(request), other.putNothing(mirror.there(request)));
  }

  /** The key is guarded there too, so that a writer who dies leaves no old value on either side. */
  @Override
  public CompletableFuture<Guard> guard(InvalidationRequest request, Address address) {
    return home.guard(request, address)
        .thenCombine(
            other.guard(mirror.there(request), mirror.there(address)),
            (here, there) ->
                (ending, hasValue) ->
                    both(here.end(ending, hasValue), there.end(mirror.there(ending), false)));
  }

  private static CompletableFuture<WriteReply> both(
      CompletableFuture<WriteReply> here, CompletableFuture<WriteReply> there) {
    return here.thenCombine(
        there, (reply, mirrored) -> Mirror.ofBoth(reply, mirrored.outcome().isAcknowledged()));
  }
}
