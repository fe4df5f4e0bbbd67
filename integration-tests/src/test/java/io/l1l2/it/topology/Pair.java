package io.l1l2.it.topology;

import static io.l1l2.it.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.l1l2.bus.Keyspace;
import io.l1l2.cache.CacheDefinition;
import io.l1l2.cache.Invalidation;
import io.l1l2.cache.NodeStats;
import io.l1l2.cache.Read;
import io.l1l2.cache.TieredCache;
import io.l1l2.cache.TieredCaches;
import io.l1l2.cache.TieredCachesBuilder;
import io.l1l2.it.FakeSource;
import io.l1l2.it.Rig;
import io.l1l2.testkit.Gate;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Two nodes over one source. Their L1 is trusted for longer than any test runs, so B sees a write
 * of A only if it was told.
 */
final class Pair {
  static final int SHARDS = 16;

  final String namespace;
  final FakeSource source;
  final TieredCaches nodeA;
  final TieredCaches nodeB;
  final TieredCache<String, String> a;
  final TieredCache<String, String> b;
  private final Rig rig;
  private final Keyspace keyspace;
  private int version;

  Pair(Rig rig, String uri) {
    this(rig, newNamespace(), builder -> builder.redis(uri));
  }

  Pair(Rig rig, String namespace, Consumer<TieredCachesBuilder> connection) {
    this.rig = rig;
    this.namespace = namespace;
    keyspace = new Keyspace(namespace, SHARDS);
    source = rig.source;
    Consumer<TieredCachesBuilder> sharded = connection.andThen(builder -> builder.shards(SHARDS));
    nodeA = node(rig, namespace, sharded);
    nodeB = node(rig, namespace, sharded);
    a = define(nodeA, Rig.CACHE).build(source);
    b = define(nodeB, Rig.CACHE).build(source);
  }

  /** Starts a third node in the pair's namespace. */
  TieredCaches join(String uri) {
    return node(rig, namespace, builder -> builder.redis(uri).shards(SHARDS));
  }

  static String newNamespace() {
    return "ns-" + UUID.randomUUID();
  }

  static TieredCaches node(Rig rig, String namespace, Consumer<TieredCachesBuilder> connection) {
    TieredCachesBuilder builder =
        TieredCaches.builder().namespace(namespace).redisTimeout(Rig.PATIENT_TIMEOUT);
    connection.accept(builder);
    return rig.closing(builder.build());
  }

  static CacheDefinition<String, String> define(TieredCaches node, String name) {
    return node.define(name, String.class, String.class)
        .ttl(Duration.ofHours(1))
        .localTtl(Duration.ofMinutes(10))
        .tags(key -> List.of("tag"));
  }

  /** What the Redis keys of a shard start with. */
  String prefix(int shard) {
    return keyspace.prefix(shard);
  }

  /** A key for each shard, in the order of the shards. */
  List<String> keyPerShard(String stem) {
    return IntStream.range(0, SHARDS)
        .mapToObj(
            shard ->
                IntStream.iterate(0, i -> i + 1)
                    .mapToObj(i -> stem + i)
                    .filter(key -> keyspace.shardOf("e:" + Rig.CACHE + ":" + key) == shard)
                    .findFirst()
                    .orElseThrow())
        .toList();
  }

  /** Gives the keys a value in the source that they never had, and returns it. */
  String change(List<String> keys) {
    String value = "v" + ++version;
    keys.forEach(key -> source.set(key, value));
    return value;
  }

  void awaitOnB(List<String> keys, String value) {
    eventually()
        .untilAsserted(
            () -> assertThat(b.getAll(keys).values()).hasSameSizeAs(keys).containsOnly(value));
  }

  /** Waits until both nodes have had every shard confirmed since this call, and queue nothing. */
  void awaitAttached() {
    long start = System.nanoTime();
    for (TieredCaches node : List.of(nodeA, nodeB)) {
      eventually()
          .untilAsserted(
              () -> {
                Duration waited = Duration.ofNanos(System.nanoTime() - start);
                NodeStats stats = node.stats();
                assertThat(stats.sinceConfirmed()).isLessThan(waited);
                assertThat(stats.shardsDown()).isZero();
                assertThat(stats.queuedInvalidations()).isZero();
              });
    }
  }

  /**
   * Waits for a round of writes to every shard of which B's heartbeat delivers none. A heartbeat
   * can overtake a hint, so one round proves nothing by failing.
   */
  void awaitHintsInEveryShard() {
    List<String> keys = keyPerShard("hinted");
    awaitAttached();
    eventually()
        .pollInSameThread()
        .untilAsserted(
            () -> {
              b.getAll(keys);
              NodeStats before = nodeB.stats();
              String value = change(keys);
              assertThat(a.invalidateAll(keys).isAcknowledged()).isTrue();
              awaitOnB(keys, value);
              NodeStats after = nodeB.stats();
              assertThat(after.hintsRepaired() - before.hintsRepaired())
                  .as("shards whose change came by heartbeat")
                  .isZero();
              assertThat(after.continuityLosses()).isEqualTo(before.continuityLosses());
            });
  }

  /** Sends every kind of request, and checks its effect on the other node. */
  void useEveryOperation() {
    awaitHintsInEveryShard();
    long failures = nodeA.stats().redisFailures() + nodeB.stats().redisFailures();
    readThroughBothLevels();
    writeInEveryWay();
    shareOneLoad();
    useVersionsAndLag();
    assertThat(nodeA.stats().redisFailures() + nodeB.stats().redisFailures()).isEqualTo(failures);
  }

  private void readThroughBothLevels() {
    List<String> keys = keyPerShard("read{ü}");
    String value = change(keys);
    assertThat(a.getAll(keys)).hasSameSizeAs(keys);
    for (String key : keys) {
      assertThat(b.read(key).level()).isEqualTo(Read.Level.L2);
      assertThat(b.async().get(key).join()).isEqualTo(value);
      assertThat(source.loads(key)).isEqualTo(1);
    }
    assertThat(a.get("absent")).isNull();
    assertThat(a.getIfPresent("unread")).isNull();
  }

  private void writeInEveryWay() {
    List<String> keys = List.of("written");
    List<Function<String, Invalidation>> writes =
        List.of(
            value -> a.invalidate("written"),
            value -> a.put("written", value),
            value -> a.writeThrough("written", () -> value).invalidation(),
            value -> a.clear(),
            value -> nodeA.invalidateTag("tag"));
    for (Function<String, Invalidation> write : writes) {
      b.get("written");
      String value = change(keys);
      nodeB.catchUp(write.apply(value).receipt().orElseThrow());
      assertThat(b.get("written")).isEqualTo(value);
    }
    for (int i = 0; i < 16; i++) { // Enough records for the log to be trimmed.
      assertThat(a.invalidate("written").isAcknowledged()).isTrue();
    }
  }

  private void shareOneLoad() {
    assertThatThrownBy(
            () ->
                a.get(
                    "slow",
                    key -> {
                      throw new ArithmeticException();
                    }))
        .isInstanceOf(ArithmeticException.class);
    String value = change(List.of("slow"));
    Gate gate = source.pauseNextLoad("slow");
    Future<String> loader = rig.inBackground(() -> a.get("slow"));
    gate.awaitArrival();
    long waits = b.stats().leaseWaits();
    Future<String> waiter = rig.inBackground(() -> b.get("slow"));
    eventually().until(() -> b.stats().leaseWaits() > waits);
    gate.open();
    assertThat(loader).succeedsWithin(Rig.PATIENT_TIMEOUT).isEqualTo(value);
    assertThat(waiter).succeedsWithin(Rig.PATIENT_TIMEOUT).isEqualTo(value);
  }

  private void useVersionsAndLag() {
    List<TieredCache<String, String>> caches =
        Stream.of(nodeA, nodeB)
            .map(
                node ->
                    define(node, "versioned")
                        .sourceVersion(Long::parseLong)
                        .sourceLag(Duration.ofMillis(10))
                        .build())
            .toList();
    assertThat(caches.get(0).invalidate("k", 2).isAcknowledged()).isTrue();
    caches.get(0).put("k", "3");
    caches.get(0).put("k", "1");
    assertThat(caches.get(1).getIfPresent("k")).isEqualTo("3");
  }
}
