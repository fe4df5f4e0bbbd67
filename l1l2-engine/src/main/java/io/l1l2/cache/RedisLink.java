package io.l1l2.cache;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.l1l2.bus.BusListener;
import io.l1l2.bus.BusSettings;
import io.l1l2.bus.InvalidationBus;
import io.l1l2.bus.Keyspace;
import io.l1l2.bus.RequestQueue;
import io.l1l2.bus.Script;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A node's side of Redis: the bus, a queue for each script, and what waits on them. */
final class RedisLink {
  private static final Logger log = LoggerFactory.getLogger(RedisLink.class);
  private static final Duration START_WAIT = Duration.ofSeconds(5);
  private static final long FLUSH_WAIT = TimeUnit.SECONDS.toNanos(2);
  private static final long FLUSH_POLL = TimeUnit.MILLISECONDS.toNanos(2);
  private static final int REMEMBERED_RECEIPTS = 10_000;

  static final String ENTRY = Script.resource(RedisLink.class, "entry");
  private static final Script READ = Script.load(RedisLink.class, "read", ENTRY);
  private static final Script FILL = Script.load(RedisLink.class, "fill", ENTRY);
  private static final Script PUT = Script.load(RedisLink.class, "put", ENTRY);
  private static final Script LEASE = Script.load(RedisLink.class, "lease", ENTRY);
  private static final Script INVALIDATE = Script.load(RedisLink.class, "invalidate", ENTRY);

  final InvalidationBus bus;
  final RequestQueue gets;
  final RequestQueue reads;
  final RequestQueue fills;
  final RequestQueue puts;
  final RequestQueue invalidations;
  final Leases leases;
  final ReplayQueue replay;

  private final Keyspace keyspace;
  private final Doubts doubts;
  private final Cache<String, Boolean> honouredReceipts =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(REMEMBERED_RECEIPTS).build();

  RedisLink(
      NodeSettings settings,
      Keyspace keyspace,
      Doubts doubts,
      LongSupplier clock,
      NodeThreads threads,
      BusListener listener) {
    this.keyspace = keyspace;
    this.doubts = doubts;

    bus =
        new InvalidationBus(
            requireNonNull(settings.connector()),
            new BusSettings(
                keyspace,
                settings.heartbeat(),
                settings.redisTimeout(),
                settings.logLength(),
                clock),
            listener,
            threads.timer,
            threads.heartbeat);
    gets = bus.plainReads();
    reads = bus.queue(READ, RequestQueue.Kind.READ);
    fills = bus.queue(FILL, RequestQueue.Kind.WRITE);
    puts = bus.queue(PUT, RequestQueue.Kind.WRITE);
    invalidations = bus.queue(INVALIDATE, RequestQueue.Kind.WRITE);
    leases = new Leases(bus.queue(LEASE, RequestQueue.Kind.WRITE), settings.leaseTime());
    replay = new ReplayQueue(keyspace, invalidations, settings.maxQueuedInvalidations());
  }

  void start() {
    bus.start(START_WAIT);
  }

  int shards() {
    return keyspace.shards();
  }

  int shardsDown() {
    return (int) IntStream.range(0, keyspace.shards()).filter(shard -> !bus.isUp(shard)).count();
  }

  /** Applies every change up to the receipt's, or else distrusts the shards that it may be in. */
  CompletableFuture<Void> catchUp(Receipt receipt) {
    if (honouredReceipts.getIfPresent(receipt.text()) != null) {
      return completedFuture(null);
    }
    IntStream shards =
        receipt.position() == null
            ? IntStream.range(0, keyspace.shards())
            : IntStream.of(receipt.shard());
    return CompletableFuture.allOf(
            shards
                .mapToObj(
                    shard ->
                        bus.catchUp(shard, receipt.position())
                            .thenAccept(
                                caughtUp -> {
                                  if (!caughtUp) {
                                    doubts.doubtShard(shard);
                                  }
                                }))
                .toArray(CompletableFuture[]::new))
        .thenRun(() -> honouredReceipts.put(receipt.text(), true));
  }

  /** Sends what is waiting, within a bound, then leaves the bus. */
  void flushAndClose() {
    leases.releaseAll();
    long deadline = System.nanoTime() + FLUSH_WAIT;
    while ((!bus.isIdle() || replay.size() > 0)
        && deadline - System.nanoTime() > 0
        && !Thread.currentThread().isInterrupted()) {
      replay.replay(bus::isUp);
      LockSupport.parkNanos(FLUSH_POLL);
    }
    bus.close();
    if (replay.size() > 0) {
      log.warn(
          "Closing namespace '{}' with {} invalidations that Redis never acknowledged:"
              + " other nodes may serve those values until their ttl",
          keyspace.namespace(),
          replay.size());
    }
  }
}
