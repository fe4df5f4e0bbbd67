package io.l1l2.it.topology;

import io.l1l2.testkit.RedisSentinel;
import io.l1l2.testkit.RedisServer;
import java.util.List;
import org.junit.jupiter.api.Test;

class SentinelTest extends ReplicatedContract<RedisSentinel> {
  @Override
  RedisSentinel start() {
    return RedisSentinel.start();
  }

  @Override
  List<RedisServer> seeds() {
    return redis.sentinels();
  }

  @Test
  void aMasterNameThatSentinelDoesNotKnowIsNamed() {
    SetupMistakesTest.assertRefused(rig, redis.uri() + "-misspelt", "master");
  }

  @Test
  void aStandaloneUriThatNamesASentinelIsRefused() {
    SetupMistakesTest.assertRefused(rig, seeds().get(0).uri(), "redis-sentinel://");
  }
}
