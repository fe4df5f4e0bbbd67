package io.l1l2.it.topology;

import static io.l1l2.it.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.cache.TieredCache;
import io.l1l2.it.Rig;
import io.l1l2.testkit.FaultProxy;
import io.l1l2.testkit.RedisServer;
import io.l1l2.testkit.ReplicatedRedis;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What holds on Sentinel and on Cluster alike. The tests of a class share one topology. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ReplicatedContract<T extends ReplicatedRedis> {
  Rig rig;
  T redis;

  abstract T start();

  /** The servers that a URI names. */
  abstract List<RedisServer> seeds();

  @BeforeAll
  void startRedis() {
    redis = start();
  }

  @AfterAll
  void stopRedis() {
    redis.close();
  }

  @BeforeEach
  void newRig() {
    rig = new Rig();
  }

  @AfterEach
  void closeNodesAndMendRedis() throws Exception {
    rig.afterEach(null);
    redis.nodes().stream().filter(node -> !node.isRunning()).forEach(redis::rejoin);
  }

  @Test
  void theDocumentedAclUserCanDoEverythingThroughAUri() {
    String uri = DocumentedAcl.install(redis);

    new Pair(rig, DocumentedAcl.NAMESPACE, builder -> builder.redis(uri)).useEveryOperation();

    assertThat(DocumentedAcl.denials(redis)).isEmpty();
  }

  @Test
  void aWrongPasswordIsNamed() {
    String uri = DocumentedAcl.install(redis).replace(DocumentedAcl.password(), "hunter2");

    SetupMistakesTest.assertRefused(rig, uri, "user name or password");
  }

  @ParameterizedTest
  @EnumSource
  void aBorrowedClientMakesNoDifference(BorrowedClient kind) {
    borrowing(kind).useEveryOperation();
  }

  @Test
  void nodesThatStartBeforeRedisAttachAndReplay() {
    FaultProxy seed = rig.closing(FaultProxy.to(seeds().get(0).port()));
    seed.refuse();
    var late = new Pair(rig, redis.uri().replaceFirst("//[^/]*", "//127.0.0.1:" + seed.port()));
    TieredCache<String, String> early =
        Pair.define(late.join(redis.uri()), Rig.CACHE).build(rig.source);
    early.get("k");
    String value = late.change(List.of("k"));

    assertThat(late.a.invalidate("k").isAcknowledged()).isFalse();
    assertThat(late.a.get("k")).isEqualTo(value);
    seed.accept();

    eventually().until(() -> value.equals(early.get("k")));
    late.awaitHintsInEveryShard();
  }

  @Test
  void nodesThatStartDuringAFailoverAttachToTheNewMaster() {
    RedisServer master = redis.masters().get(0);
    List<Pair> started = new ArrayList<>();

    redis.failoverLosingWrites(
        master,
        () -> {
          master.kill();
          started.add(new Pair(rig, redis.uri()));
        });

    started.get(0).awaitHintsInEveryShard();
  }

  @Test
  void afterAFailoverEveryWriteToAHundredCachesIsSeenAndHintsFlow() {
    List<Pair> pairs =
        List.of(
            new Pair(rig, redis.uri()),
            borrowing(BorrowedClient.DEFAULTS),
            borrowing(BorrowedClient.UNUSUAL));
    List<TieredCache<String, String>> writers = new ArrayList<>();
    List<TieredCache<String, String>> readers = new ArrayList<>();
    rig.source.set("k", "old");
    for (Pair pair : pairs) {
      pair.awaitAttached();
      for (int i = 0; i < 100; i++) {
        writers.add(Pair.define(pair.nodeA, "cache-" + i).build(rig.source));
        readers.add(Pair.define(pair.nodeB, "cache-" + i).build(rig.source));
      }
    }
    assertThat(readers).allMatch(cache -> "old".equals(cache.get("k")));

    redis.failover(redis.masters().get(0));
    rig.source.set("k", "new");
    writers.forEach(cache -> cache.invalidate("k"));

    eventually().until(() -> readers.stream().allMatch(cache -> "new".equals(cache.get("k"))));
    for (Pair pair : pairs) {
      pair.awaitHintsInEveryShard();
    }
  }

  @Test
  void aValueWhoseInvalidationAFailoverLostDoesNotComeBack() {
    var pair = new Pair(rig, redis.uri());
    pair.awaitAttached();
    List<String> keys = pair.keyPerShard("lost");
    pair.change(keys);
    pair.a.getAll(keys);
    eventually().until(() -> keys.stream().allMatch(key -> pair.b.getIfPresent(key) != null));
    List<String> values = new ArrayList<>();

    RedisServer promoted =
        redis.failoverLosingWrites(
            redis.masters().get(0),
            () -> {
              values.add(pair.change(keys));
              assertThat(pair.a.invalidateAll(keys).isAcknowledged()).isTrue();
            });
    pair.awaitAttached();

    assertThat(promoted.strings("KEYS", "*" + pair.namespace + "*:e:*"))
        .as("entries that the lost invalidation had deleted")
        .isNotEmpty();
    TieredCache<String, String> cold =
        Pair.define(pair.join(redis.uri()), Rig.CACHE).build(rig.source);
    assertThat(cold.getAll(keys).values()).containsOnly(values.get(0));
    assertThat(pair.a.getAll(keys).values()).containsOnly(values.get(0));
    pair.awaitOnB(keys, values.get(0));
  }

  /** Two nodes, each on a client of its own. */
  Pair borrowing(BorrowedClient kind) {
    return new Pair(
        rig,
        Pair.newNamespace(),
        builder -> builder.redisson(BorrowedClient.create(rig, kind.config(redis))));
  }
}
