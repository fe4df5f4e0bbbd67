package io.l1l2.cache.internal.node;

import io.l1l2.bus.Connector;
import io.l1l2.bus.Keyspace;
import io.l1l2.bus.NodeClock;
import io.l1l2.cache.Invalidation;
import io.l1l2.cache.NodeInfo;
import io.l1l2.cache.Target;
import io.l1l2.cache.TieredCache;
import io.l1l2.cache.TieredCaches;
import io.l1l2.cache.internal.background.Sweeper;
import io.l1l2.cache.internal.concurrent.CoarseClock;
import io.l1l2.cache.internal.concurrent.Lifecycle;
import io.l1l2.cache.internal.concurrent.NodeThreads;
import io.l1l2.cache.internal.fleet.Alone;
import io.l1l2.cache.internal.fleet.Fleet;
import io.l1l2.cache.internal.fleet.RedisFleet;
import io.l1l2.cache.internal.fleet.Settlings;
import io.l1l2.cache.internal.keys.CodedKeys;
import io.l1l2.cache.internal.keys.TextKeyedCache;
import io.l1l2.cache.internal.l1.ByteBudget;
import io.l1l2.cache.internal.l2.Link;
import io.l1l2.cache.internal.l2.NoRedis;
import io.l1l2.cache.internal.l2.Receipt;
import io.l1l2.cache.internal.l2.RedisLink;
import io.l1l2.cache.internal.metrics.LinkState;
import io.l1l2.cache.internal.metrics.NodeCounters;
import io.l1l2.cache.internal.metrics.Observations;
import io.l1l2.cache.internal.metrics.Telemetry;
import io.l1l2.cache.internal.model.CacheSpec;
import io.l1l2.cache.internal.model.Doubts;
import io.l1l2.cache.internal.model.FleetTerms;
import io.l1l2.cache.internal.model.NodeSettings;
import io.l1l2.cache.internal.model.RecentChanges;
import io.l1l2.cache.internal.names.Subjects;
import io.l1l2.cache.internal.read.Demand;
import io.l1l2.cache.internal.values.DefaultFormats;
import io.l1l2.cache.internal.write.Invalidator;
import io.l1l2.cache.internal.write.RecentWriters;
import java.util.Collection;
import java.util.List;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Wires together what the caches of one {@link TieredCaches} share, and starts and stops it. */
public final class Node {
  public final DefaultFormats formats = new DefaultFormats();

  private final OpenCaches caches = new OpenCaches();
  private final NodeThreads threads = new NodeThreads();
  private final Lifecycle lifecycle;
  private final Link link;
  private final MirrorNodes mirrorNodes;
  final NodeParts parts;
  private final Targets targets;

  public Node(NodeSettings settings, List<NodeSettings> mirrorSettings) {
    mirrorNodes = new MirrorNodes(mirrorSettings);
    Mirrors mirrors = mirrorNodes.mirrors();
    var keyspace =
        new Keyspace(Subjects.name("namespace", settings.namespace()), settings.shards());
    NodeClock clock = clock(settings, threads);
    lifecycle = new Lifecycle(settings.namespace());
    var doubts = new Doubts(settings.shards());
    var recent = new RecentChanges(settings.shards(), clock);
    var writers = new RecentWriters(settings.shards(), clock);
    var telemetry = new Telemetry(clock);
    var counters = new NodeCounters(settings, telemetry);
    var observations = new Observations(settings.observations(), telemetry);
    var router = new ChangeRouter(caches, doubts, recent, counters, writers);
    Connector connector = settings.connector();
    link =
        connector == null
            ? new NoRedis(clock)
            : new RedisLink(
                connector,
                settings,
                keyspace,
                clock,
                threads,
                router,
                counters,
                observations,
                router::doubtShard,
                doubts.inputs,
                caches::currentAt);
    var terms = new FleetTerms(clock);
    var settlings = new Settlings(caches, doubts, threads, lifecycle);
    Fleet fleet =
        link instanceof RedisLink redis
            ? new RedisFleet(
                redis,
                settings,
                caches,
                settlings,
                terms,
                doubts,
                threads.workers,
                clock,
                lifecycle,
                counters.foreignData)
            : new Alone(settlings);
    var invalidator =
        new Invalidator(
            mirrors.around(link),
            keyspace,
            recent,
            lifecycle,
            writers,
            doubts,
            mirrors.around(fleet, threads.loaders));
    targets = new Targets(caches, keyspace, invalidator, router);
    var budget = new ByteBudget(settings.localMaximumBytes());
    counters.gauge("l1l2.local.bytes", budget::used);
    mirrors.publish(counters);
    parts =
        new NodeParts(
            settings,
            keyspace,
            clock,
            threads,
            lifecycle,
            doubts,
            recent,
            writers,
            counters,
            telemetry,
            observations,
            link,
            mirrors,
            invalidator,
            budget,
            fleet,
            terms);

    threads.timer.repeat(NodeThreads.TICK, link::renewLeases);
    threads.maintenance.repeat(NodeThreads.TICK, link::replayInvalidations);
    threads.timer.repeat(NodeThreads.TICK, threads.timeouts::tick);
    threads.maintenance.repeat(NodeThreads.TICK, threads.upkeep::tick);
    threads.maintenance.repeat(
        Sweeper.PASS_INTERVAL,
        () -> caches.forNext(Sweeper.CACHES_AT_A_TIME, cache -> cache.reactions.sweep()));
    try {
      link.start();
      writers.forgetGaps();
    } catch (RuntimeException | Error e) {
      close();
      throw e;
    }
  }

  private static NodeClock clock(NodeSettings settings, NodeThreads threads) {
    if (settings.coarseClock()) {
      var coarse = new CoarseClock();
      threads.timer.repeat(CoarseClock.PERIOD, coarse::advance);
      return new NodeClock(coarse);
    }
    return settings.clock() != null ? new NodeClock(settings.clock()) : NodeClock.SYSTEM;
  }

  /** Adds a cache, and returns what its user gets. */
  public <K, V> TieredCache<K, V> add(CacheSpec<K, V> spec) {
    parts.fleet().defined(spec.policy().localTtl());
    if (spec.keyCodec().agreesWithEquals()) {
      return add(spec, cache -> cache);
    }
    var keys = new CodedKeys<>(spec.name(), spec.keyCodec());
    return add(TextKeyedCache.innerSpec(keys, spec), inner -> new TextKeyedCache<>(keys, inner));
  }

  private synchronized <I, K, V> TieredCache<K, V> add(
      CacheSpec<I, V> spec, Function<TieredCache<I, V>, TieredCache<K, V>> wrap) {
    lifecycle.ensureOpen();
    String name = Subjects.name("cache name", spec.name());
    if (caches.get(name) != null) {
      throw new IllegalStateException("This node already has a cache named '" + spec.name() + "'");
    }
    var core = new CacheCore<>(parts, spec, () -> remove(name));
    TieredCache<K, V> view = wrap.apply(core.view(new Demand.AnyAge()));
    caches.add(core, view);
    return view;
  }

  private synchronized void remove(String escapedName) {
    caches.removeAndClose(escapedName);
  }

  public String namespace() {
    return parts.settings().namespace();
  }

  public SortedMap<String, TieredCache<?, ?>> caches() {
    return caches.views();
  }

  public CompletableFuture<Invalidation> invalidate(Collection<? extends Target> what) {
    return targets.invalidate(what);
  }

  public CompletableFuture<Void> catchUp(String receipt) {
    lifecycle.ensureOpen();
    return link.catchUp(Receipt.parse(receipt, parts.keyspace().shards()));
  }

  public List<NodeInfo> nodes() {
    return parts.fleet().nodes();
  }

  public LinkState linkState() {
    return link.state();
  }

  public Mirrors mirrors() {
    return parts.mirrors();
  }

  public NodeCounters counters() {
    return parts.counters();
  }

  public void close() {
    // Under the lock of add, so that no cache is added after the others have been closed.
    synchronized (this) {
      if (!lifecycle.close()) {
        return;
      }
    }
    try {
      caches.forEach(cache -> cache.lastKnown.flush());

      link.flushAndStop();
      caches.forEach(CacheCore::close);
    } finally {
      threads.close();
      link.disconnect();
      mirrorNodes.close();
      threads.awaitTermination();
    }
    parts.counters().unpublish();
  }
}
