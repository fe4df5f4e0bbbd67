package io.l1l2.cache.internal.l2;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.l1l2.bus.BusListener;
import io.l1l2.bus.BusSettings;
import io.l1l2.bus.Connector;
import io.l1l2.bus.InvalidationBus;
import io.l1l2.bus.Keyspace;
import io.l1l2.bus.NodeClock;
import io.l1l2.bus.Position;
import io.l1l2.bus.Request;
import io.l1l2.cache.CachePolicy;
import io.l1l2.cache.internal.concurrent.ExitHook;
import io.l1l2.cache.internal.concurrent.NodeThreads;
import io.l1l2.cache.internal.metrics.Counters;
import io.l1l2.cache.internal.metrics.LinkState;
import io.l1l2.cache.internal.metrics.NodeCounters;
import io.l1l2.cache.internal.metrics.Observations;
import io.l1l2.cache.internal.model.CacheSpec;
import io.l1l2.cache.internal.model.Freshness;
import io.l1l2.cache.internal.model.InputScopes;
import io.l1l2.cache.internal.model.Lifetimes;
import io.l1l2.cache.internal.model.NodeSettings;
import io.l1l2.cache.internal.values.Isolation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The link of a node that has Redis. */
public final class RedisLink implements Link {
  private static final Logger log = LoggerFactory.getLogger(RedisLink.class);
  private static final Duration START_WAIT = Duration.ofSeconds(5);
  private static final long FLUSH_WAIT = SECONDS.toNanos(2);
  private static final long FLUSH_POLL = MILLISECONDS.toNanos(2);
  private static final int REMEMBERED_RECEIPTS = 10_000;

  private final Connector connector;
  private final InvalidationBus bus;
  private final Keyspace keyspace;
  private final IntConsumer doubtShard;
  private final NodeCounters counters;
  private final NodeClock clock;
  private final Connection redis;
  private final InputChecks inputChecks;
  private final ExitHook exitHook = new ExitHook(this::flushAtExit);
  private RedisLastValues.@Nullable Queues lastValueQueues;
  private final Cache<String, Boolean> honouredReceipts =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(REMEMBERED_RECEIPTS).build();

  public RedisLink(
      Connector connector,
      NodeSettings settings,
      Keyspace keyspace,
      NodeClock clock,
      NodeThreads threads,
      BusListener listener,
      NodeCounters counters,
      Observations observations,
      IntConsumer doubtShard,
      InputScopes inputScopes,
      InputChecks.Local inputsInL1) {
    this.connector = connector;
    this.keyspace = keyspace;
    this.doubtShard = doubtShard;
    this.counters = counters;
    this.clock = clock;
    var busSettings =
        new BusSettings(
            keyspace,
            settings.heartbeat(),
            settings.redisTimeout(),
            settings.logLength(),
            clock,
            settings.nodeName());
    bus = new InvalidationBus(connector, busSettings, listener, threads.timer, threads.heartbeat);
    Scripts scripts = Scripts.on(bus);
    var leases = new Leases(scripts.lease(), settings.leaseTime(), clock);
    var replay = new ReplayQueue(keyspace, scripts.invalidate(), settings.maxQueuedInvalidations());
    redis = new Connection(bus, keyspace, scripts, leases, replay, observations, clock);
    inputChecks = new InputChecks(redis, inputScopes, inputsInL1, threads.workers);
  }

  /** The bus, for a module with scripts of its own. */
  public InvalidationBus bus() {
    return bus;
  }

  /** Whether the invalidation still waits to be replayed. */
  public boolean isQueued(InvalidationRequest request) {
    return redis.replay().holds(request);
  }

  @Override
  public void start() {
    bus.start(START_WAIT);
    exitHook.add();
    counters.publish(this::state);
  }

  @Override
  public long confirmedAt(int shard) {
    return bus.confirmedAt(shard);
  }

  @Override
  public long latestSeq(int shard) {
    Position latest = bus.latest(shard);
    return latest == null ? 0 : latest.seq();
  }

  @Override
  public Duration trustFor(CachePolicy policy) {
    return policy.localTtl();
  }

  @Override
  public <V> Tier<V> tierOf(
      CacheSpec<?, V> spec,
      Freshness freshness,
      Lifetimes<V> lifetimes,
      Isolation<V> isolation,
      Counters counts) {
    if (spec.policy().localOnly()) {
      return new Tier<>(new NoReads<>(), new InvalidatingWrites(this), RemoteLastValues.none());
    }
    var fills = new Fills(spec, bus, redis.scripts().fill(), redis.leases(), counts);
    var entries = new StoredEntries<>(spec, lifetimes, isolation, counts, clock);
    var reads = new RedisReads<>(spec, redis, freshness, entries, fills, inputChecks, counts);
    return new Tier<>(
        reads,
        new RedisWrites(spec, redis, fills),
        spec.policy().lastKnownGoodAge().isZero()
            ? RemoteLastValues.none()
            : new RedisLastValues<>(spec, redis, lastValueQueues(), reads, isolation, counts));
  }

  private synchronized RedisLastValues.Queues lastValueQueues() {
    if (lastValueQueues == null) {
      lastValueQueues = RedisLastValues.Queues.on(bus);
    }
    return lastValueQueues;
  }

  @Override
  public List<CompletableFuture<WriteReply>> invalidate(List<InvalidationRequest> requests) {
    Connection.Write write = redis.write(requests.size());
    List<Request> sent = new ArrayList<>(requests.size());
    List<CompletableFuture<WriteReply>> replies = new ArrayList<>(requests.size());
    for (InvalidationRequest request : requests) {
      Request toScript = request.plain(keyspace);
      sent.add(toScript);
      replies.add(
          write.settle(
              request,
              toScript.reply(),
              reply -> new WriteReply.Removed(Outcome.at(request.shard(), reply.head()))));
    }

    redis.scripts().invalidate().submit(sent);
    return replies;
  }

  @Override
  public CompletableFuture<Void> catchUp(Receipt receipt) {
    if (honouredReceipts.getIfPresent(receipt.text()) != null) {
      return completedFuture(null);
    }
    return CompletableFuture.allOf(
            receipt
                .shards(keyspace.shards())
                .mapToObj(shard -> catchUp(shard, receipt.position()))
                .toArray(CompletableFuture[]::new))
        .thenRun(() -> honouredReceipts.put(receipt.text(), true));
  }

  private CompletableFuture<Void> catchUp(int shard, @Nullable Position position) {
    return bus.catchUp(shard, position)
        .thenAccept(
            caughtUp -> {
              if (!caughtUp) {
                doubtShard.accept(shard);
              }
            });
  }

  @Override
  public void renewLeases() {
    redis.leases().tick();
  }

  @Override
  public void replayInvalidations() {
    redis.replay().replay(bus::isUp);
  }

  @Override
  public LinkState state() {
    int down =
        (int) IntStream.range(0, keyspace.shards()).filter(shard -> !bus.isUp(shard)).count();
    return new LinkState(keyspace.shards(), down, bus.sinceConfirmed(), redis.replay().size());
  }

  @Override
  public void flushAndStop() {
    try {
      redis.leases().releaseAll();
      bus.presence().leave();
      flush();
    } finally {
      bus.close();
      exitHook.remove();
    }
    warnOfUnacknowledged("Closing namespace", redis.replay().size());
  }

  /** It stops nothing, because the application's own shutdown hooks may still use the node. */
  private void flushAtExit() {
    flush();
    warnOfUnacknowledged("The JVM is exiting, and leaves namespace", redis.replay().size());
  }

  /** Waits, within a bound, until Redis has all that was submitted. An interrupt is kept. */
  private void flush() {
    long deadline = clock.real() + FLUSH_WAIT;
    boolean interrupted = false;
    try {
      while ((!bus.isIdle() || redis.replay().size() > 0) && deadline - clock.real() > 0) {
        interrupted |= Thread.interrupted();
        replayInvalidations();
        LockSupport.parkNanos(FLUSH_POLL);
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private void warnOfUnacknowledged(String occasion, int count) {
    if (count > 0) {
      log.warn(
          "{} '{}' with {} invalidations that Redis never acknowledged:"
              + " other nodes may serve those values until their ttl",
          occasion,
          keyspace.namespace(),
          count);
    }
  }

  @Override
  public void disconnect() {
    connector.close();
  }
}
