package io.l1l2.bus;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * Sends syncs, and finds out with them how the server places keys. No other request leaves before
 * its shard's first sync has succeeded.
 *
 * <ol>
 *   <li>A client that is not a Cluster client first reads two slots with one MGET. A Cluster node
 *       refuses that. The proxy of Redis Enterprise allows it, although it refuses such a script.
 *   <li>A sync then names a key with a second closing brace. If that is refused, the server's hash
 *       tags run to the last brace, and the shard {@linkplain Shard#stored escapes} the others.
 * </ol>
 */
final class ProbingSync implements Transport {
  private final Transport sync;
  private final Supplier<Commands> current;
  private final Keyspace keyspace;
  private final boolean clusterClient;
  private volatile boolean clientFits;

  ProbingSync(
      Transport sync, Supplier<Commands> current, Keyspace keyspace, boolean clusterClient) {
    this.sync = sync;
    this.current = current;
    this.keyspace = keyspace;
    this.clusterClient = clusterClient;
    clientFits = clusterClient;
  }

  @Override
  public String name() {
    return sync.name();
  }

  @Override
  public int tripBytes() {
    return sync.tripBytes();
  }

  @Override
  public Sent send(Shard shard, List<Request> requests) {
    return new Sent(checkClient(shard).thenCompose(fits -> probeBraces(shard, requests)), null);
  }

  private CompletableFuture<?> checkClient(Shard shard) {
    if (clientFits) {
      return completedFuture(null);
    }
    return current
        .get()
        .get(shard, keyspace.strays())
        .thenRun(() -> clientFits = true)
        .exceptionallyCompose(
            failure ->
                failedFuture(
                    isCrossSlot(failure)
                        ? new RedisSetupException(RedisSetupException.CLUSTER)
                        : failure));
  }

  /**
   * Every sync probes, since a database behind one endpoint can be clustered while it runs. In a
   * Cluster only the first does, because an absent key fails a script while its slot is moving.
   */
  private CompletableFuture<List<Reply>> probeBraces(Shard shard, List<Request> requests) {
    if (shard.escapesBraces || (clusterClient && shard.log.latest() != null)) {
      return sync.send(shard, requests).replies();
    }
    // The last request names it, after its own keys.
    List<Request> probing = new ArrayList<>(requests);
    Request last = probing.remove(probing.size() - 1);
    List<String> keys = new ArrayList<>(last.keys);
    keys.add(keyspace.prefix(shard.number) + "none}");
    probing.add(new Request(last.shard, last.common, keys, last.args));
    return sync.send(shard, probing)
        .replies()
        .exceptionallyCompose(
            failure -> {
              if (!isCrossSlot(failure)) {
                return failedFuture(failure);
              }
              shard.escapesBraces = true;
              // Other nodes may have invalidated a key under its new name, while this one read the
              // old.
              shard.log.distrust();
              return sync.send(shard, requests).replies();
            });
  }

  private static boolean isCrossSlot(Throwable failure) {
    return RedisSetupException.describe(failure).contains("CROSSSLOT");
  }
}
