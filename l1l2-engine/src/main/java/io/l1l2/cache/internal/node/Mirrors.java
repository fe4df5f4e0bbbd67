package io.l1l2.cache.internal.node;

import io.l1l2.cache.internal.l2.InvalidationRequest;
import io.l1l2.cache.internal.l2.Invalidations;
import io.l1l2.cache.internal.l2.Link;
import io.l1l2.cache.internal.l2.RemoteWrites;
import io.l1l2.cache.internal.metrics.NodeCounters;
import io.l1l2.cache.internal.mirror.Mirror;
import io.l1l2.cache.internal.mirror.MirroredWait;
import io.l1l2.cache.internal.mirror.MirroredWrites;
import io.l1l2.cache.internal.write.Everywhere;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;

/** Wraps a node's write path once for each of its mirrors. With none, it wraps nothing. */
public record Mirrors(List<Mirror> all) {
  Invalidations around(Invalidations home) {
    Invalidations wrapped = home;
    for (Mirror mirror : all) {
      wrapped = mirror.alongside(wrapped);
    }
    return wrapped;
  }

  Everywhere around(Everywhere home, Executor mayBlock) {
    Everywhere wrapped = home;
    for (Mirror mirror : all) {
      wrapped = new MirroredWait(wrapped, mirror, mayBlock);
    }
    return wrapped;
  }

  /** One cache's tier on the home link, whose writes also go to its tier on each mirror's. */
  <V> Link.Tier<V> tierOf(Link home, Function<Link, Link.Tier<V>> tiers) {
    Link.Tier<V> tier = tiers.apply(home);
    RemoteWrites writes = tier.writes();
    for (Mirror mirror : all) {
      writes = new MirroredWrites(writes, tiers.apply(mirror.link()).writes(), mirror);
    }
    return new Link.Tier<>(tier.reads(), writes, tier.lastValues());
  }

  /** Invalidates on the mirrors alone. It ends when each has acknowledged or queued everything. */
  CompletableFuture<Void> invalidate(List<InvalidationRequest> requests) {
    return CompletableFuture.allOf(
        all.stream().map(mirror -> mirror.invalidate(requests)).toArray(CompletableFuture[]::new));
  }

  public int shardsDown() {
    return all.stream().mapToInt(mirror -> mirror.link().state().shardsDown()).sum();
  }

  public int queuedInvalidations() {
    return all.stream().mapToInt(mirror -> mirror.link().state().queuedInvalidations()).sum();
  }

  void publish(NodeCounters counters) {
    counters.gauge("l1l2.mirror.shards.down", this::shardsDown);
    counters.gauge("l1l2.mirror.invalidations.queued", this::queuedInvalidations);
  }
}
