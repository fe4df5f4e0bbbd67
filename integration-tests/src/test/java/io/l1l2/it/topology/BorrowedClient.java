package io.l1l2.it.topology;

import io.l1l2.it.Prefix;
import io.l1l2.it.Rig;
import io.l1l2.testkit.RedisSentinel;
import io.l1l2.testkit.RedisTopology;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.codec.JsonJackson3Codec;
import org.redisson.config.BaseMasterSlaveServersConfig;
import org.redisson.config.Config;
import org.redisson.config.Protocol;
import org.redisson.config.ReadMode;
import org.redisson.config.SubscriptionMode;

/** Clients as applications have them. All keep Redisson's default retries and pools. */
enum BorrowedClient {
  DEFAULTS,

  /** Everything at once that could change what a request means or where it goes. */
  UNUSUAL;

  Config config(RedisTopology redis) {
    Config config = new Config().setNettyThreads(2).setThreads(2);
    String[] addresses =
        Arrays.stream(redis.uri().split("/", -1)[2].split(",", -1))
            .map(address -> "redis://" + address)
            .toArray(String[]::new);
    if (redis instanceof RedisSentinel) {
      replicas(config.useSentinelServers())
          .setMasterName(RedisSentinel.MASTER_NAME)
          .addSentinelAddress(addresses);
    } else {
      replicas(config.useClusterServers()).addNodeAddress(addresses).setScanInterval(1000);
    }
    if (this == UNUSUAL) {
      config
          .setCodec(new JsonJackson3Codec())
          .setProtocol(Protocol.RESP3)
          .setLazyInitialization(true)
          .setUseScriptCache(false)
          .setNameMapper(new Prefix());
    }
    return config;
  }

  /** Makes a client, which is shut down after the test. */
  static RedissonClient create(Rig rig, Config config) {
    RedissonClient client = Redisson.create(config);
    AutoCloseable unused = rig.closing(() -> client.shutdown(0, 1, TimeUnit.SECONDS));
    return client;
  }

  private <T extends BaseMasterSlaveServersConfig<T>> T replicas(T servers) {
    return this == DEFAULTS
        ? servers
        : servers.setReadMode(ReadMode.SLAVE).setSubscriptionMode(SubscriptionMode.SLAVE);
  }
}
