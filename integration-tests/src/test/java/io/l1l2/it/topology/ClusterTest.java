package io.l1l2.it.topology;

import static io.l1l2.it.Rig.eventually;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.l1l2.cache.Read;
import io.l1l2.testkit.RedisCli;
import io.l1l2.testkit.RedisCluster;
import io.l1l2.testkit.RedisServer;
import io.l1l2.testkit.SlotMigration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ClusterTest extends ReplicatedContract<RedisCluster> {
  @Override
  RedisCluster start() {
    return RedisCluster.start();
  }

  @Override
  List<RedisServer> seeds() {
    return redis.masters();
  }

  @Test
  void keysSpreadEvenlyOverTheMasters() {
    var pair = new Pair(rig, redis.uri());
    pair.awaitAttached();
    List<String> keys = IntStream.range(0, 3200).mapToObj(i -> "user-" + i).toList();
    pair.change(keys);
    pair.a.getAll(keys);

    // Three masters share sixteen shards of 200 keys as 6, 5 and 5.
    eventually()
        .untilAsserted(
            () ->
                assertThat(redis.masters())
                    .extracting(m -> m.strings("KEYS", "*" + pair.namespace + "*:e:*").size())
                    .allSatisfy(count -> assertThat(count).isBetween(900, 1300)));
  }

  @Test
  void aHintGoesOnlyToTheReplicaOfItsMaster() {
    var pair = new Pair(rig, redis.uri());
    pair.awaitAttached();
    String key = pair.keyPerShard("k").get(0);
    RedisServer replica = redis.replicaOf(redis.masterOf(pair.prefix(0)));
    Map<RedisServer, Long> before =
        redis.nodes().stream().collect(toMap(node -> node, ClusterTest::messagesFromTheBus));

    for (int i = 0; i < 50; i++) {
      assertThat(pair.a.invalidate(key).isAcknowledged()).isTrue();
    }

    eventually().until(() -> messagesFromTheBus(replica) >= before.get(replica) + 50);
    assertThat(redis.nodes())
        .filteredOn(node -> messagesFromTheBus(node) > before.get(node))
        .containsExactly(replica);
  }

  @Test
  void aSlotMigrationDegradesItsShardAloneAndHintsFollowIt() {
    String uri = DocumentedAcl.install(redis);
    var pair = new Pair(rig, DocumentedAcl.NAMESPACE, builder -> builder.redis(uri));
    List<Pair> pairs =
        List.of(pair, borrowing(BorrowedClient.DEFAULTS), borrowing(BorrowedClient.UNUSUAL));
    pairs.forEach(Pair::awaitHintsInEveryShard);
    List<String> keys = pair.keyPerShard("moving");
    List<String> untouched = pair.keyPerShard("untouched");
    pair.change(untouched);
    pair.a.getAll(untouched);
    pair.change(keys);
    pair.b.getAll(keys);
    int slot = redis.slotOf(pair.prefix(0));
    RedisServer from = redis.masterOf(slot);
    RedisServer to = redis.masters().stream().filter(m -> !m.equals(from)).findAny().orElseThrow();

    SlotMigration migration = redis.migrate(slot, to);
    String value;
    try {
      String log = pair.prefix(0) + "log";
      from.call("MIGRATE", "127.0.0.1", "" + to.port(), log, "0", "30000");
      value = pair.change(keys);
      assertThat(keys)
          .filteredOn(key -> !pair.a.invalidate(key).isAcknowledged())
          .containsExactly(keys.get(0));
      assertThat(pair.a.getAll(keys).values()).containsOnly(value);
      pair.awaitOnB(keys.subList(1, Pair.SHARDS), value);
      assertThat(pair.nodeA.stats().shardsDown()).isLessThanOrEqualTo(1);
      assertThat(untouched.subList(1, Pair.SHARDS))
          .allMatch(key -> pair.b.read(key).level() == Read.Level.L2);
    } finally {
      migration.finish();
    }

    try {
      pair.awaitOnB(keys, value);
      assertThat(pairs).allSatisfy(Pair::awaitHintsInEveryShard);
      assertThat(pair.b.read(untouched.get(0)).level()).isEqualTo(Read.Level.L2);
      assertThat(DocumentedAcl.denials(redis)).isEmpty();
    } finally {
      redis.migrate(slot, from).finish();
    }
  }

  @Test
  void anotherLanguageInvalidatesInStepsAndIsRefusedASingleCall() throws Exception {
    String uri = DocumentedAcl.install(redis);
    var pair = new Pair(rig, DocumentedAcl.NAMESPACE, builder -> builder.redis(uri));
    var caller = ForeignCaller.underAcl(redis);
    pair.awaitAttached();

    OtherLanguagesTest.assertEveryTargetArrives(pair, caller::invalidateInSteps);

    assertThat(caller.invalidateInSteps("key", "c", "k")).isEqualTo(2);
    assertThat(caller.invalidateInSteps("cache", "c")).isEqualTo(Pair.SHARDS + 1);
    assertThat(DocumentedAcl.denials(redis)).isEmpty();
    for (RedisServer master : redis.masters()) {
      var single = new ForeignCaller(redis, new RedisCli(master.port()), pair.namespace);
      assertThatThrownBy(() -> single.invalidate("tag", "t"))
          .hasMessageContaining("in steps, and start with the key l1l2:1:shop:{460}:head");
    }

    var tenants = Pair.define(pair.nodeB, "tenants").build();
    tenants.put("acme", "old");
    new ForeignCaller(redis, pair.namespace).runDocumented(1);
    eventually().until(() -> tenants.getIfPresent("acme") == null);
  }

  @Test
  void hintsFollowAPlannedSwitchOver() {
    var pair = new Pair(rig, redis.uri());
    pair.awaitHintsInEveryShard();

    redis.switchOver(redis.masters().get(0));

    pair.awaitHintsInEveryShard();
  }

  @Test
  void aStandaloneUriThatNamesAClusterNodeIsRefused() {
    seeds().forEach(seed -> SetupMistakesTest.assertRefused(rig, seed.uri(), "redis-cluster://"));
  }

  @Test
  void aNamespaceHasSixteenShardsByDefault() {
    var node = Pair.node(rig, Pair.newNamespace(), builder -> builder.redis(redis.uri()));

    assertThat(node.stats().shards()).isEqualTo(16);
  }

  private static long messagesFromTheBus(RedisServer node) {
    return node.text("CLUSTER", "INFO")
        .lines()
        .filter(line -> line.matches("cluster_stats_messages_publish(shard)?_received:.*"))
        .mapToLong(line -> Long.parseLong(line.substring(line.indexOf(':') + 1)))
        .sum();
  }
}
