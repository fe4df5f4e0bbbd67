package io.l1l2.it.mirror;

import static io.l1l2.it.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.l1l2.cache.CacheDefinition;
import io.l1l2.cache.Invalidation;
import io.l1l2.cache.NodeInfo;
import io.l1l2.cache.Propagation;
import io.l1l2.cache.Target;
import io.l1l2.cache.TieredCache;
import io.l1l2.cache.TieredCaches;
import io.l1l2.cache.TieredCachesBuilder;
import io.l1l2.it.CapturedLog;
import io.l1l2.it.Rig;
import io.l1l2.it.topology.DocumentedAcl;
import io.l1l2.testkit.Command;
import io.l1l2.testkit.FaultProxy;
import io.l1l2.testkit.Gate;
import io.l1l2.testkit.Interception;
import io.l1l2.testkit.RedisCluster;
import io.l1l2.testkit.RedisServer;
import io.l1l2.writebehind.WriteBehindCache;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A node at home that mirrors to a side abroad. */
class MirrorTest {
  private static final Duration PATIENCE = Duration.ofSeconds(30);
  private static final List<String> KEYS = IntStream.range(0, 40).mapToObj(i -> "k" + i).toList();

  @RegisterExtension final Rig rig = new Rig();

  @ParameterizedTest
  @CsvSource({"1, 8, false", "4, 1, true"})
  void everyKindOfWriteReachesASideWithOtherShards(int here, int there, boolean localOnly) {
    TieredCaches writer = start(home().shards(here).mirror(abroad().shards(there)));
    assertEveryKindArrives(writer, start(abroad().shards(there)), localOnly);
  }

  @Test
  @Tag("soak")
  void everyKindOfWriteReachesAClusterUnderTheDocumentedAcl() {
    RedisCluster cluster = rig.closing(RedisCluster.start());
    var other = on(DocumentedAcl.install(cluster), "shop");

    assertEveryKindArrives(start(home().mirror(other)), start(other), false);
    assertThat(DocumentedAcl.denials(cluster)).isEmpty();
  }

  private void assertEveryKindArrives(TieredCaches writer, TieredCaches reader, boolean localOnly) {
    TieredCache<String, String> writing = cacheOn(writer, localOnly);
    TieredCache<String, String> reading = cacheOn(reader, localOnly);
    Map<String, Function<String, Invalidation>> writes = new LinkedHashMap<>();
    writes.put("invalidate", value -> each(writing::invalidate));
    writes.put("invalidateAll", value -> writing.invalidateAll(KEYS));
    writes.put("put", value -> each(key -> writing.put(key, value)));
    writes.put("async put", value -> each(key -> writing.async().put(key, value).join()));
    writes.put("through", v -> each(key -> writing.writeThrough(key, () -> v).invalidation()));
    writes.put("clear", value -> writing.clear());
    writes.put("tag", value -> writer.invalidateTag("all"));
    writes.put("target", value -> writer.invalidate(List.of(new Target.Cache(Rig.CACHE))));
    setAll("first");

    writes.forEach(
        (kind, write) -> {
          assertThat(reading.getAll(KEYS).values()).hasSameSizeAs(KEYS).doesNotContain(kind);
          setAll(kind);
          reader.catchUp(write.apply(kind).receipt().orElseThrow());
          assertThat(reading.getAll(KEYS).values()).containsOnly(kind);
        });
  }

  @Test
  void sidesThatMirrorEachOtherLogAWriteOnceAndKeepTheirOwnValues() {
    TieredCaches one = start(home().mirror(abroad()));
    TieredCaches other = start(abroad().mirror(home()));
    TieredCache<String, String> cache = cacheOn(one, false);
    cacheOn(other, false);

    assertThat(cache.put("k", "put").awaitEverywhere(PATIENCE).isComplete()).isTrue();
    assertThat(other.invalidateTag("none").awaitEverywhere(PATIENCE).isComplete()).isTrue();

    assertThat(cache.getIfPresent("k")).isEqualTo("put");
    assertThat(rig.redis().strings("KEYS", "*}:log"))
        .hasSize(2)
        .allSatisfy(
            log ->
                assertThat(rig.redis().strings("LRANGE", log, "0", "-1"))
                    .filteredOn(record -> record.contains("e:values:k"))
                    .hasSize(1));
  }

  @Test
  void eachOfSeveralMirrorsGetsAWriteAndItsNodesAreAwaited() {
    var third = on(rig.redis().uri(), "third");
    TieredCaches writer = start(home().nodeName("a").mirror(abroad()).mirror(third));
    List<TieredCaches> readers = List.of(start(abroad().nodeName("b")), start(third.nodeName("c")));
    var caches = readers.stream().map(reader -> cacheOn(reader, false)).toList();
    rig.source.set("k", "old");
    assertThat(caches).map(cache -> cache.get("k")).containsOnly("old");
    rig.source.set("k", "new");

    Propagation spread = cacheOn(writer, false).invalidate("k").awaitEverywhere(PATIENCE);

    assertThat(spread.isComplete()).isTrue();
    assertThat(spread.confirmed()).map(NodeInfo::name).containsExactly("a", "b", "c");
    assertThat(caches).map(cache -> cache.get("k")).containsOnly("new");
    assertThat(readers.get(0).nodes()).map(NodeInfo::name).containsExactly("b");
    String broadcasts = rig.redis().strings("PUBSUB", "SHARDCHANNELS", "*abroad*:m1").get(0);
    assertThat(rig.redis().call("PUBSUB", "SHARDNUMSUB", broadcasts))
        .isEqualTo(List.of(broadcasts, 1L));
  }

  @Test
  void aSilentNodeAbroadIsOwed() {
    FaultProxy proxy = rig.closing(FaultProxy.to(rig.redis().port()));
    start(on(proxy.uri(), "abroad").nodeName("silent"));
    TieredCaches writer = start(home().mirror(abroad()));
    proxy.blackHole();

    Propagation spread = writer.invalidateTag("all").awaitEverywhere(Duration.ofSeconds(2));

    proxy.heal();
    assertThat(spread.isComplete()).isFalse();
    assertThat(spread.owed()).map(NodeInfo::name).contains("silent");
  }

  @Test
  void writesAreQueuedForASideThatIsDownAndHomeGoesOn() {
    FaultProxy proxy = rig.closing(FaultProxy.to(rig.redis().port()));
    proxy.refuse();
    var meters = new SimpleMeterRegistry();
    TieredCaches writer = start(home().meterRegistry(meters).mirror(on(proxy.uri(), "abroad")));
    TieredCache<String, String> writing = cacheOn(writer, false);
    TieredCache<String, String> neighbour = cacheOn(start(home()), false);
    TieredCache<String, String> reading = cacheOn(start(abroad()), false);
    setAll("old");
    assertThat(reading.getAll(KEYS).values()).containsOnly("old");
    setAll("new");

    Invalidation put = writing.put("k0", "as put");
    Invalidation bulk = writing.invalidateAll(KEYS.subList(1, KEYS.size()));

    assertThat(List.of(put, bulk)).noneMatch(Invalidation::isAcknowledged);
    assertThat(bulk.awaitEverywhere(Duration.ofMillis(50)).isComplete()).isFalse();
    assertThat(neighbour.get("k0")).isEqualTo("as put");
    assertThat(writer.stats().queuedInvalidations() + writer.stats().shardsDown()).isZero();
    assertThat(writer.stats().mirrorQueuedInvalidations()).isEqualTo(KEYS.size());
    assertThat(meters.get("l1l2.mirror.invalidations.queued").gauge().value()).isEqualTo(40);
    assertThat(meters.get("l1l2.mirror.shards.down").gauge().value()).isOne();

    proxy.accept();

    assertThat(bulk.awaitEverywhere(PATIENCE).isComplete()).isTrue();
    assertThat(put.awaitEverywhere(PATIENCE).isComplete()).isTrue();
    assertThat(reading.getAll(KEYS).values()).containsOnly("new");
    assertThat(writer.stats().mirrorQueuedInvalidations()).isZero();
  }

  @Test
  void aWriteReachesTheMirrorWhileHomeIsDown() {
    FaultProxy proxy = rig.closing(FaultProxy.to(rig.redis().port()));
    proxy.refuse();
    TieredCaches writer = start(on(proxy.uri(), "home").mirror(abroad()));
    TieredCache<String, String> reading = cacheOn(start(abroad()), false);
    reading.put("k", "old");

    assertThat(cacheOn(writer, false).put("k", "new").isAcknowledged()).isFalse();

    eventually().until(() -> reading.getIfPresent("k") == null);
    proxy.accept();
  }

  @Test
  void aWriteThroughWhoseEndNeverArrivesLeavesNoOldValueAbroad() throws Exception {
    FaultProxy proxy = rig.closing(FaultProxy.to(rig.redis().port()));
    TieredCache<String, String> writing =
        cacheOn(start(home().mirror(on(proxy.uri(), "abroad"))), false);
    TieredCache<String, String> reading = cacheOn(start(abroad()), false);
    rig.source.set("k", "old");

    try (var beforeCommit = new Gate()) {
      Future<?> write =
          rig.inBackground(
              () ->
                  writing.writeThrough(
                      "k",
                      () -> {
                        beforeCommit.pass();
                        rig.source.set("k", "new");
                        return "new";
                      }));
      beforeCommit.awaitArrival();
      assertThat(reading.get("k")).isEqualTo("old");
      try (Interception end = proxy.holdRequest(Command.script("invalidate"))) {
        beforeCommit.open();
        end.awaitHeld();

        assertThat(cacheOn(start(abroad()), false).get("k")).isEqualTo("new");
        end.release();
      }
      write.get();
    }
  }

  @Test
  void aVersionKeepsLowerOnesOutAbroad() {
    Function<TieredCaches, TieredCache<String, Long>> versioned =
        node -> node.define("rows", String.class, Long.class).sourceVersion(v -> v).build();
    TieredCache<String, Long> writing = versioned.apply(start(home().mirror(abroad())));
    TieredCache<String, Long> late = versioned.apply(start(abroad()));

    writing.put("k", 2L);
    late.put("k", 1L);

    assertThat(late.getIfPresent("k")).isNull();
  }

  @Test
  void aWriteBehindWriteArrivesOnceTheSourceHasIt() throws Exception {
    var writing =
        rig.closing(
            WriteBehindCache.builder(define(start(home().mirror(abroad()))))
                .acceptNonDurableRedis()
                .build(
                    rig.source,
                    writes -> writes.forEach(write -> rig.source.set(write.key(), write.value()))));
    TieredCache<String, String> reading = cacheOn(start(abroad()), false);
    rig.source.set("k", "old");
    assertThat(reading.get("k")).isEqualTo("old");

    writing.write("k", "new");

    assertThat(writing.flush(PATIENCE)).isTrue();
    eventually().until(() -> reading.get("k").equals("new"));
  }

  @Test
  @Tag("soak")
  void closingLogsWhatAMirrorNeverGot() {
    RedisServer gone = rig.closing(RedisServer.start());
    TieredCaches writer = start(home().mirror(on(gone.uri(), "abroad")));
    gone.kill();
    eventually().until(() -> writer.stats().mirrorShardsDown() == 1);
    writer.invalidateTag("all");

    try (var log = new CapturedLog()) {
      writer.close();
      assertThat(log.text()).contains("'abroad' with 1 invalidations");
    }
  }

  @Test
  void mistakesAreRefusedAndLeaveNoConnection() {
    long connections = rig.redis().infoNumber("connected_clients");
    start(abroad().shards(4)).close();
    Map<String, TieredCachesBuilder> mistakes =
        Map.of(
            "Cannot mirror to namespace 'abroad'",
            home().mirror(on(rig.redis().uri(), "fine")).mirror(abroad()),
            "another Redis or another namespace",
            home().mirror(TieredCaches.builder()),
            "than the node's own, 'home'",
            home().mirror(home()),
            "nor a mirror of its own",
            home().mirror(abroad().mirror(home())),
            "localOnly() node",
            TieredCaches.builder().localOnly().mirror(abroad()));

    mistakes.forEach(
        (message, node) ->
            assertThatIllegalStateException()
                .isThrownBy(node::build)
                .withMessageContaining(message));
    eventually().until(() -> rig.redis().infoNumber("connected_clients") == connections);
  }

  private static Invalidation each(Function<String, Invalidation> write) {
    List<Invalidation> all = KEYS.stream().map(write).toList();
    assertThat(all).allMatch(Invalidation::isAcknowledged);
    return all.get(all.size() - 1);
  }

  private void setAll(String value) {
    KEYS.forEach(key -> rig.source.set(key, value));
  }

  private TieredCache<String, String> cacheOn(TieredCaches node, boolean localOnly) {
    return (localOnly ? define(node).localOnly() : define(node)).build(rig.source);
  }

  private static CacheDefinition<String, String> define(TieredCaches node) {
    return node.define(Rig.CACHE, String.class, String.class).tags(key -> List.of("all"));
  }

  private TieredCaches start(TieredCachesBuilder node) {
    return rig.closing(node.build());
  }

  private TieredCachesBuilder home() {
    return on(rig.redis().uri(), "home");
  }

  private TieredCachesBuilder abroad() {
    return on(rig.redis().uri(), "abroad");
  }

  static TieredCachesBuilder on(String uri, String namespace) {
    return TieredCaches.builder().redis(uri).namespace(namespace).redisTimeout(Rig.PATIENT_TIMEOUT);
  }
}
