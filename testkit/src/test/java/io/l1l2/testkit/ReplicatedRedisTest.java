package io.l1l2.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Slow, and the integration tests use the same operations, so it is not part of every build. */
@Tag("soak")
class ReplicatedRedisTest {
  /** In the first master's slots. */
  private static final String KEY = "b";

  static Stream<Named<Supplier<ReplicatedRedis>>> topologies() {
    return Stream.of(
        Named.of("Sentinel", RedisSentinel::start),
        Named.of("Sentinel with proxies", RedisSentinel::startWithProxies),
        Named.of("Cluster", RedisCluster::start),
        Named.of("Cluster with proxies", RedisCluster::startWithProxies));
  }

  @ParameterizedTest
  @MethodSource("topologies")
  void failsOverInEveryWay(Supplier<ReplicatedRedis> start) {
    try (ReplicatedRedis redis = start.get()) {
      RedisServer first = redis.masters().get(0);
      first.call("SET", KEY, "kept");
      RedisServer second = redis.failover(first);
      assertThat(second.call("GET", KEY)).isEqualTo("kept");
      assertThat(redis.masters()).contains(second).doesNotContain(first);
      redis.rejoin(first);

      redis.failoverLosingWrites(second, () -> second.call("SET", KEY, "lost"));
      assertThat(first.call("GET", KEY)).isEqualTo("kept");
      redis.rejoin(second);

      first.pause();
      redis.awaitStable();
      assertThat(redis.masters()).contains(second);
      first.resume();
      redis.awaitStable();

      assertThat(redis.promoteReplicaOf(second)).isSameAs(first);
      redis.awaitStable();
      assertThat(redis.replicaOf(first)).isSameAs(second);
      assertThat(first.call("GET", KEY)).isEqualTo("kept");
    }
  }

  @Test
  void sentinelsNameTheProxy() {
    try (var redis = RedisSentinel.startWithProxies()) {
      assertThat(redis.sentinels().get(0).strings("SENTINEL", "GET-MASTER-ADDR-BY-NAME", "main"))
          .containsExactly("127.0.0.1", "" + redis.proxy(redis.master()).port());
      assertThat(redis.uri()).matches("redis-sentinel://(127.0.0.1:\\d+,?){3}/main");
    }
  }

  @Test
  void migratesASlotStepByStepAndRedirectsToProxies() {
    try (var redis = RedisCluster.startWithProxies()) {
      RedisServer source = redis.switchOver(redis.masterOf(KEY));
      RedisServer target = redis.masters().get(1);
      source.call("MSET", "{b}1", "x", "{b}2", "y");

      SlotMigration migration = redis.migrate(redis.slotOf(KEY), target);
      assertThat(migration.moveKeys(1)).isOne();
      assertThatThrownBy(() -> source.call("MGET", "{b}1", "{b}2"))
          .hasMessageStartingWith("TRYAGAIN");
      migration.finish();

      assertThat(target.strings("MGET", "{b}1", "{b}2")).containsExactly("x", "y");
      assertThatThrownBy(() -> source.call("GET", KEY))
          .hasMessageEndingWith(":" + redis.proxy(target).port());
      assertThat(redis.masterOf(KEY)).isSameAs(target);
    }
  }
}
