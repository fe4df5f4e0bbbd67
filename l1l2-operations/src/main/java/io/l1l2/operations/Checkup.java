package io.l1l2.operations;

import static io.l1l2.operations.Finding.Status.FAIL;
import static io.l1l2.operations.Finding.Status.OK;
import static io.l1l2.operations.Finding.Status.WARN;

import io.l1l2.bus.Keyspace;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.redisson.api.RedissonClient;

/** Has the {@link Doctor} examine each master that a namespace uses, or would use. */
final class Checkup {
  /** The default in a Cluster. Elsewhere any count leads to the one master. */
  private static final int ASSUMED_SHARDS = 16;

  private Checkup() {}

  static List<Finding> of(Site site) {
    RedissonClient client = site.client();
    var keyspace = new Keyspace(site.escapedNamespace(), ASSUMED_SHARDS);
    Verdict namespace;
    try {
      keyspace = site.keyspace();
      namespace = new Verdict(OK, "Its shard count is " + keyspace.shards() + ".");
    } catch (IllegalStateException e) {
      namespace =
          new Verdict(
              e instanceof NoSuchNamespaceException ? WARN : FAIL, String.valueOf(e.getMessage()));
    }
    Map<String, ShardReader> masters = new LinkedHashMap<>();
    for (int shard = 0; shard < keyspace.shards(); shard++) {
      var redis = new ShardReader(client, keyspace, shard);
      masters.putIfAbsent(redis.server(), redis);
    }
    List<Finding> findings = new ArrayList<>();
    boolean cluster = client.getConfig().isClusterConfig();
    for (ShardReader redis : masters.values()) {
      findings.addAll(new Doctor(redis, cluster, site.nodesTimeout()).examine());
    }
    findings.add(namespace.of(findings.get(0).server(), "namespace"));
    return List.copyOf(findings);
  }
}
