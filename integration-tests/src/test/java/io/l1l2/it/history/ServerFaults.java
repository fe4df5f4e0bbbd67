package io.l1l2.it.history;

import io.l1l2.bus.Keyspace;
import io.l1l2.testkit.RedisCluster;
import io.l1l2.testkit.RedisServer;
import io.l1l2.testkit.RedisTopology;
import io.l1l2.testkit.ReplicatedRedis;
import io.l1l2.testkit.SlotMigration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Faults in Redis itself. Each returns once Redis is whole again, but for a master to rejoin. */
final class ServerFaults {
  private static final Keyspace KEYSPACE = new Keyspace(Peer.NAMESPACE, 16);

  private final RedisTopology redis;
  private final Fleet fleet;
  private final Recovery recovery;
  private final RandomGenerator random;
  private @Nullable RedisServer deposed;

  ServerFaults(RedisTopology redis, Fleet fleet, Recovery recovery, RandomGenerator random) {
    this.redis = redis;
    this.fleet = fleet;
    this.recovery = recovery;
    this.random = random;
  }

  /** Trims every log past the cursor of a node that hears nothing meanwhile. */
  void trimLogs() {
    Network behind = fleet.networks.get(random.nextInt(Fleet.WRITING_NODES));
    behind.unplug();
    Pause.millis(random.nextInt(300, 900));
    for (int shard = 0; shard < KEYSPACE.shards(); shard++) {
      masterOf(logOf(shard)).call("LTRIM", logOf(shard), "-1", "-1");
    }
    behind.heal();
  }

  void flushScripts() {
    redis.masters().forEach(master -> master.call("SCRIPT", "FLUSH"));
  }

  void flushAll() {
    losing(() -> redis.masters().forEach(master -> master.call("FLUSHALL")));
  }

  /** Lowers the limit in steps, so that Redis first evicts some keys, and at last all it may. */
  void runOutOfMemory(String policy) {
    RedisServer master = anyMaster();
    Runnable squeeze =
        () -> {
          master.call("CONFIG", "SET", "maxmemory-policy", policy);
          for (int step = 0; step < 4; step++) {
            long counted =
                master.infoNumber("used_memory") - master.infoNumber("mem_not_counted_for_evict");
            master.call("CONFIG", "SET", "maxmemory", "" + (counted - (10_000L << (2 * step))));
            Pause.millis(250);
          }
          master.call("CONFIG", "SET", "maxmemory", "0", "maxmemory-policy", "noeviction");
        };
    if (policy.equals("noeviction")) {
      squeeze.run();
    } else {
      fleet.checker.staleness.mayEvict();
      losing(squeeze);
    }
  }

  void restartFromSnapshot(boolean oneWitness) {
    RedisServer master = anyMaster();
    loseWrites(
        oneWitness,
        writesToLose -> {
          master.call("SAVE");
          writesToLose.run();
          master.restart();
        });
  }

  void failOver(boolean oneWitness) {
    RedisServer master = anyMaster();
    loseWrites(
        oneWitness,
        writesToLose -> ((ReplicatedRedis) redis).failoverLosingWrites(master, writesToLose));
    deposed = master;
  }

  /** Moves one shard's slot to another master, a few keys at a time. */
  void migrateSlot() {
    var cluster = (RedisCluster) redis;
    String log = logOf(random.nextInt(KEYSPACE.shards()));
    List<RedisServer> others = new ArrayList<>(cluster.masters());
    others.remove(cluster.masterOf(log));
    SlotMigration migration =
        cluster.migrate(cluster.slotOf(log), others.get(random.nextInt(others.size())));
    for (int step = 0; step < 5; step++) {
      Pause.millis(200);
      migration.moveKeys(10);
    }
    migration.finish();
  }

  /**
   * Makes the topology whole. Call it once every node has left a killed master: it takes writes for
   * a moment when it comes back, and what a deposed master confirms is outside the promises.
   */
  void rejoin() {
    if (redis instanceof ReplicatedRedis replicated) {
      if (deposed != null) {
        replicated.rejoin(deposed);
        deposed = null;
      }
      replicated.awaitStable();
    }
  }

  /**
   * Has Redis lose some writes. With one witness, only one node knows of them, and it returns after
   * the others have made the new history longer than the lost one: only its marks then tell.
   */
  private void loseWrites(boolean oneWitness, Consumer<Runnable> fault) {
    if (!oneWitness) {
      losing(() -> fault.accept(() -> Pause.millis(random.nextInt(200, 1000))));
      return;
    }
    int witness = random.nextInt(Fleet.WRITING_NODES);
    Set<Integer> others = Recovery.everyNode();
    others.remove(witness);
    others.forEach(node -> fleet.networks.get(node).unplug());
    losing(
        () ->
            fault.accept(
                () -> {
                  Pause.millis(600);
                  fleet.networks.get(witness).unplug();
                }));
    others.forEach(node -> fleet.networks.get(node).heal());
    recovery.awaitWell(others);
    Pause.millis(600);
  }

  private void losing(Runnable fault) {
    StalenessRules.Loss loss = fleet.checker.staleness.mayLoseWrites(System.nanoTime());
    fault.run();
    loss.end(System.nanoTime());
  }

  private RedisServer anyMaster() {
    return masterOf(logOf(random.nextInt(KEYSPACE.shards())));
  }

  private RedisServer masterOf(String key) {
    return redis instanceof RedisCluster cluster ? cluster.masterOf(key) : redis.masters().get(0);
  }

  private static String logOf(int shard) {
    return KEYSPACE.prefix(shard) + "log";
  }
}
