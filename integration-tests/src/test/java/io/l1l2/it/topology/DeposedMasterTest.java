package io.l1l2.it.topology;

import static io.l1l2.it.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.cache.Read;
import io.l1l2.cache.TieredCache;
import io.l1l2.it.Rig;
import io.l1l2.testkit.RedisServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A node is cut off together with its master, while the rest of the world promotes the replica. */
class DeposedMasterTest {
  @RegisterExtension
  final Rig rig = new Rig("--min-replicas-to-write", "1", "--repl-diskless-sync-delay", "0");

  @Test
  void underMinReplicasToWriteItVouchesForNothing() {
    RedisServer master = rig.redis();
    RedisServer replica =
        rig.closing(RedisServer.start("--replicaof", "127.0.0.1", "" + master.port()));
    eventually().until(() -> master.infoNumber("min_slaves_good_slaves") == 1);
    Rig.TestNode cutOff = rig.node();
    TieredCache<String, String> cache = cutOff.cache();
    eventually().until(() -> cutOff.caches().stats().shardsDown() == 0);
    cache.put("k", "old");
    assertThat(cache.read("k").level()).isEqualTo(Read.Level.L1);

    replica.call("REPLICAOF", "NO", "ONE");
    eventually().until(() -> master.infoNumber("min_slaves_good_slaves") == 0);
    rig.source.set("k", "new");
    Rig.TestNode other = rig.node(builder -> builder.redis(replica.uri()));
    assertThat(other.cache().invalidate("k").isAcknowledged()).isTrue();
    cutOff.advance(cache.policy().localTtl());
    long failures = cutOff.caches().stats().redisFailures();
    eventually().until(() -> cutOff.caches().stats().redisFailures() > failures);

    assertThat(master.strings("KEYS", "*:e:*")).as("the old value, still in L2").hasSize(1);
    assertThat(cache.get("k")).isEqualTo("new");
    assertThat(cutOff.caches().stats().sinceConfirmed()).isGreaterThan(cache.policy().localTtl());
    assertThat(cache.invalidate("k").isAcknowledged()).isFalse();
  }
}
