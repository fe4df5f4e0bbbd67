package io.l1l2.it.history;

import io.l1l2.testkit.RedisCluster;
import io.l1l2.testkit.RedisSentinel;
import io.l1l2.testkit.RedisServer;
import io.l1l2.testkit.RedisTopology;
import java.util.Locale;

/**
 * The kinds of Redis that a run can use. None fails over by itself, so that a stalled machine
 * cannot lose writes behind the checker's back.
 */
enum Topology {
  STANDALONE,
  SENTINEL,
  CLUSTER;

  RedisTopology start() {
    return switch (this) {
      case STANDALONE -> RedisServer.start();
      case SENTINEL -> {
        RedisSentinel redis = RedisSentinel.start();
        for (RedisServer sentinel : redis.sentinels()) {
          sentinel.call(
              "SENTINEL", "SET", RedisSentinel.MASTER_NAME, "down-after-milliseconds", "600000");
        }
        yield redis;
      }
      case CLUSTER -> RedisCluster.start("--cluster-replica-no-failover", "yes");
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
