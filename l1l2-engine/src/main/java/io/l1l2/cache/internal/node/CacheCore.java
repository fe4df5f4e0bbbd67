package io.l1l2.cache.internal.node;

import io.l1l2.bus.NodeClock;
import io.l1l2.cache.CachePolicy;
import io.l1l2.cache.CacheStats;
import io.l1l2.cache.TieredCache;
import io.l1l2.cache.internal.background.Auditor;
import io.l1l2.cache.internal.background.HandleReads;
import io.l1l2.cache.internal.background.InvalidationListeners;
import io.l1l2.cache.internal.background.OpenHandles;
import io.l1l2.cache.internal.background.Reactions;
import io.l1l2.cache.internal.background.Refresher;
import io.l1l2.cache.internal.background.Renewals;
import io.l1l2.cache.internal.background.Sweeper;
import io.l1l2.cache.internal.background.WarmUp;
import io.l1l2.cache.internal.concurrent.Lifecycle;
import io.l1l2.cache.internal.concurrent.NodeThreads;
import io.l1l2.cache.internal.concurrent.Ticks;
import io.l1l2.cache.internal.fleet.Holding;
import io.l1l2.cache.internal.fleet.Holdings;
import io.l1l2.cache.internal.l1.LocalTier;
import io.l1l2.cache.internal.l2.Link;
import io.l1l2.cache.internal.l2.NoRedis;
import io.l1l2.cache.internal.l2.RemoteLastValues;
import io.l1l2.cache.internal.lastgood.DiskSaver;
import io.l1l2.cache.internal.lastgood.LastKnownGood;
import io.l1l2.cache.internal.lastgood.LastValues;
import io.l1l2.cache.internal.lastgood.Saver;
import io.l1l2.cache.internal.metrics.CacheMeters;
import io.l1l2.cache.internal.metrics.Counters;
import io.l1l2.cache.internal.metrics.HotKeys;
import io.l1l2.cache.internal.model.Addresses;
import io.l1l2.cache.internal.model.CacheSpec;
import io.l1l2.cache.internal.model.Freshness;
import io.l1l2.cache.internal.model.Lifetimes;
import io.l1l2.cache.internal.read.BulkHits;
import io.l1l2.cache.internal.read.Callers;
import io.l1l2.cache.internal.read.Demand;
import io.l1l2.cache.internal.read.FlightDriver;
import io.l1l2.cache.internal.read.Hits;
import io.l1l2.cache.internal.read.InputReads;
import io.l1l2.cache.internal.read.Landing;
import io.l1l2.cache.internal.read.Misses;
import io.l1l2.cache.internal.read.ReloadPacer;
import io.l1l2.cache.internal.read.Results;
import io.l1l2.cache.internal.read.Source;
import io.l1l2.cache.internal.read.SourceGuard;
import io.l1l2.cache.internal.read.StaleFallback;
import io.l1l2.cache.internal.read.StandIns;
import io.l1l2.cache.internal.read.UserReads;
import io.l1l2.cache.internal.values.Isolation;
import io.l1l2.cache.internal.write.NewValues;
import io.l1l2.cache.internal.write.Writes;
import java.nio.file.Path;

/** Wires the parts of one cache together, each after those that it uses. */
final class CacheCore<K, V> {
  final NodeParts node;
  final CacheSpec<K, V> spec;
  final Addresses<K> addresses;
  final Isolation<V> isolation;
  final Reactions<K, V> reactions;
  final Writes<K, V> writes;
  final InputReads<K, V> inputs;
  final InvalidationListeners<K> listeners;
  final LastKnownGood<K, V> lastKnown;
  final StandIns<K, V> standIns;
  final OpenHandles<K, V> handles;

  /** Takes the cache off its node. */
  final Runnable withdraw;

  private final Ticks.Sleeper timeouts;
  private final Ticks.Sleeper upkeep;
  private final Counters counters;
  private final CacheMeters meters;
  private final HotKeys<K> hotKeys;
  private final LocalTier<K, V> local;
  private final SourceGuard guard;
  private final Landing<K, V> landing;
  private final Callers callers;
  private final UserReads<K, V> reads;
  private final Results<K, V> results;
  private final Renewals<K, V> renewals;
  private final Freshness freshness;
  private final WarmUp<K, V> warmUp;

  CacheCore(NodeParts node, CacheSpec<K, V> spec, Runnable withdraw) {
    this.node = node;
    this.spec = spec;
    this.withdraw = withdraw;
    CachePolicy policy = spec.policy();
    NodeClock clock = node.clock();
    NodeThreads threads = node.threads();
    Lifecycle lifecycle = node.lifecycle();
    timeouts = threads.timeouts.sleeper();
    upkeep = threads.upkeep.sleeper();

    addresses = new Addresses<>(spec, node.keyspace(), node.doubts());
    freshness =
        new Freshness(addresses.escapedName(), policy, node.doubts(), node.link(), node.terms());
    var lifetimes = new Lifetimes<>(spec);
    counters = new Counters(spec.name(), node.settings(), node.telemetry());
    hotKeys = new HotKeys<>(upkeep::wake, clock);
    isolation =
        new Isolation<>(
            spec, node.link() instanceof NoRedis && !policy.localOnly(), counters, clock);

    Link.Tier<V> remote =
        node.mirrors()
            .tierOf(
                node.link(), link -> link.tierOf(spec, freshness, lifetimes, isolation, counters));
    local = new LocalTier<>(policy, freshness, node.doubts(), clock, counters, node.budget());

    var pacer = new ReloadPacer<K>(policy, counters, clock);
    guard = new SourceGuard(spec.name(), policy, threads, timeouts, clock);
    var source = new Source<>(spec, guard, counters, node.observations(), clock, lifecycle);
    landing =
        new Landing<>(spec, local, lifetimes, isolation, pacer, counters, node.doubts(), clock);
    var stale = new StaleFallback<>(spec, local, freshness, counters, threads, clock);
    var driver =
        new FlightDriver<>(
            policy,
            local,
            remote.reads(),
            freshness,
            source,
            landing,
            pacer,
            counters,
            threads,
            clock,
            lifecycle,
            stale);
    var misses =
        new Misses<>(
            spec,
            addresses,
            local,
            remote.reads(),
            freshness,
            driver,
            source,
            pacer,
            clock,
            lifecycle);

    callers = new Callers(threads, clock, node.observations(), freshness);
    inputs = new InputReads<>(addresses, local, freshness, node.doubts(), clock);
    lastKnown = lastKnownGood(remote.lastValues());
    standIns =
        new StandIns<>(
            spec, lastKnown, local, freshness, misses, callers, counters, clock, lifecycle);
    var bulkHits = new BulkHits<>(spec, misses, local, remote.reads(), freshness, lifecycle);
    reads =
        new UserReads<>(
            spec, misses, stale, standIns, callers, hotKeys, counters, inputs, bulkHits);
    results = new Results<>(spec, landing, node.recent(), counters, clock, lifecycle);

    var refresher =
        new Refresher<>(spec.name(), misses, callers, counters, threads, clock, lifecycle);
    renewals = new Renewals<>(spec, local, refresher, clock);
    var handleReads =
        new HandleReads<>(
            spec, local, reads, refresher, callers, threads, clock, renewals, addresses, lastKnown,
            inputs, freshness);
    var auditor =
        new Auditor<>(spec, addresses, local, freshness, misses, callers, counters, threads, clock);
    var sweeper =
        new Sweeper<>(
            policy, node.settings().redisTimeout(), local, freshness, landing, counters, clock);
    handles = new OpenHandles<>(local, handleReads, node.doubts(), threads, upkeep, clock);
    warmUp = new WarmUp<>(spec, reads, callers, counters, threads, clock, lifecycle);
    listeners = new InvalidationListeners<>(spec.name(), threads.loaders, clock);
    reactions =
        new Reactions<>(
            addresses, local, freshness, hotKeys, renewals, handles, auditor, sweeper, lastKnown,
            listeners, upkeep, clock);
    local.reportTo(reactions);

    var values =
        new NewValues<>(
            spec, local, remote.reads(), freshness, lifetimes, isolation, counters, clock);
    writes =
        new Writes<>(
            spec,
            addresses,
            node.keyspace(),
            node.invalidator(),
            remote.writes(),
            values,
            reactions,
            lifecycle,
            node.writers());

    meters = new CacheMeters(spec.name(), counters, node.counters(), node.telemetry());
    meters.gauge("l1l2.loads.running", guard, SourceGuard::running);
    meters.gauge("l1l2.loads.waiting", guard, SourceGuard::waiting);
    meters.gauge("l1l2.source.circuit.open", guard, part -> part.isOpen() ? 1 : 0);
    meters.gauge("l1l2.keys.hot", hotKeys, part -> part.hot().size());
    meters.gauge("l1l2.keys.watched", handles, OpenHandles::size);
    meters.publish(local::size);
    timeouts.start(source::tick);
    upkeep.start(reactions::tick);
  }

  private LastKnownGood<K, V> lastKnownGood(RemoteLastValues<V> remote) {
    if (spec.policy().lastKnownGoodAge().isZero()) {
      return LastKnownGood.off();
    }
    NodeThreads threads = node.threads();
    Path directory = node.settings().snapshotDirectory();
    Saver<K, V> saver =
        directory == null || spec.policy().localOnly()
            ? Saver.none()
            : new DiskSaver<>(
                directory,
                node.settings().namespace(),
                spec,
                isolation,
                threads.loaders,
                node.clock());
    return new LastValues<>(
        spec.policy(),
        local,
        freshness,
        remote,
        saver,
        node.budget(),
        threads.workers,
        upkeep,
        node.clock());
  }

  /** The cache as users see it, with reads that make this demand. */
  TieredCache<K, V> view(Demand demand) {
    var hits = new Hits<>(spec.policy(), demand, local, node.clock(), counters, inputs);
    var async =
        new AsyncView<>(
            spec, demand, hits, callers, reads, results, writes, renewals, node.threads().workers);
    return new BlockingView<>(
        this, spec, demand, hits, callers, reads, results, writes, handles, warmUp, hotKeys,
        renewals, async);
  }

  Holding holding(String subject) {
    return new Holdings<>(addresses, local, handles, freshness, node.clock()).of(subject);
  }

  CacheStats stats() {
    return counters.snapshot(local.size());
  }

  void close() {
    timeouts.stop();
    upkeep.stop();
    listeners.close();
    lastKnown.close();
    reactions.forgetAll();
    local.flights().forEach(landing::abandoned);
    guard.turnAwayAll();
    local.close();
    meters.unpublish();
  }
}
