package io.l1l2.testkit;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/**
 * Masters with one replica each: what {@link RedisSentinel} and {@link RedisCluster} share.
 *
 * <p>Left alone, a topology replaces a master that has been killed, paused or cut off for two
 * seconds. The failover methods do not wait for that. They need the Redis binary, and the default
 * user without a password; add other users with ACL SETUSER on every node.
 *
 * <p>With proxies, every node announces its proxy's port. Replication and Sentinel's checks then
 * pass through the proxies too, so a lasting fault causes a failover. The Cluster bus does not.
 */
public abstract sealed class ReplicatedRedis implements RedisTopology
    permits RedisSentinel, RedisCluster {
  static final int DOWN_AFTER_MILLIS = 2000;

  private static final String REPLICATION =
      """
      repl-diskless-sync-delay 0
      repl-ping-replica-period 1
      replica-announce-ip 127.0.0.1
      replica-announce-port %s
      """;

  private final List<RedisServer> nodes = new ArrayList<>();
  private final Map<RedisServer, FaultProxy> proxies = new HashMap<>();
  private final boolean proxied;
  private final List<String> extraConfigArgs;

  ReplicatedRedis(boolean proxied, String... extraConfigArgs) {
    this.proxied = proxied;
    this.extraConfigArgs = List.of(extraConfigArgs);
  }

  @Override
  public List<RedisServer> nodes() {
    return List.copyOf(nodes);
  }

  /** The proxy in front of a node, in a topology that was started with proxies. */
  public FaultProxy proxy(RedisServer node) {
    return requireNonNull(proxies.get(node), () -> "There is no proxy in front of " + node);
  }

  /** The proxies in the order of {@link #nodes}, or none. */
  public List<FaultProxy> proxies() {
    return nodes.stream().filter(proxies::containsKey).map(this::proxy).toList();
  }

  /** The running replica of a master. */
  public RedisServer replicaOf(RedisServer master) {
    String port = Integer.toString(announcedPort(master));
    return answering().stream()
        .filter(node -> port.equals(node.info().get("master_port")))
        .findFirst()
        .orElseThrow(() -> new IllegalStateException(master + " has no running replica"));
  }

  /**
   * Kills a master once its replica has every write, promotes the replica and returns it. The old
   * master stays down until {@link #rejoin}.
   */
  public RedisServer failover(RedisServer master) {
    RedisServer replica = replicaOf(master);
    awaitReplication(master);
    master.call("CLIENT", "PAUSE", Long.toString(Waiting.LIMIT.toMillis()), "WRITE");
    awaitReplication(master);
    master.kill();
    promote(replica);
    return replica;
  }

  /**
   * Like {@link #failover}, but first cuts the replica off and runs {@code lostWrites}. What was
   * written before the call survives; what the master acknowledges after the cut does not. Sentinel
   * refuses a replica that has been cut off for over 20 seconds.
   */
  public RedisServer failoverLosingWrites(RedisServer master, Runnable lostWrites) {
    RedisServer replica = replicaOf(master);
    awaitReplication(master);
    // With a login that the master refuses, the replica cannot reconnect.
    replica.call("CONFIG", "SET", "masteruser", "cut-off", "masterauth", "cut-off");
    replica.call("CLIENT", "KILL", "TYPE", "master");
    try {
      lostWrites.run();
      master.kill();
    } finally {
      replica.call("CONFIG", "SET", "masteruser", "", "masterauth", "");
    }
    promote(replica);
    return replica;
  }

  /**
   * Promotes a master's replica and returns it, without touching the master. One that still runs
   * goes on taking writes until it learns that it was deposed.
   */
  public RedisServer promoteReplicaOf(RedisServer master) {
    RedisServer replica = replicaOf(master);
    promote(replica);
    return replica;
  }

  /** Restarts a node that was killed and replaced, and waits until it is a replica in sync. */
  public void rejoin(RedisServer node) {
    node.restart();
    awaitStable();
  }

  /** Waits until the master's replica has everything that was written before this call. */
  public void awaitReplication(RedisServer master) {
    RedisServer replica = replicaOf(master);
    long offset = master.infoNumber("master_repl_offset");
    Waiting.until(
        replica + " to catch up",
        () -> isInSync(replica) && replica.infoNumber("slave_repl_offset") >= offset);
  }

  /**
   * Waits until every master runs, every other running node is a replica in sync, and all agree on
   * that. After killing or pausing a master, this waits for the automatic failover.
   */
  public void awaitStable() {
    Waiting.until(
        uri() + " to settle",
        () -> {
          List<RedisServer> masters = masters();
          return masters.stream().allMatch(node -> node.canAnswer() && isMaster(node))
              && answering().stream().allMatch(node -> masters.contains(node) || isInSync(node))
              && isAgreed();
        });
  }

  @Override
  public void close() {
    proxies.values().forEach(FaultProxy::close);
    nodes.forEach(RedisServer::close);
  }

  @Override
  public String toString() {
    return uri();
  }

  /** Makes the replica a master, and waits until the topology names it as one. */
  abstract void promote(RedisServer replica);

  /** Whether all who keep a view of the topology have the same, complete one. */
  abstract boolean isAgreed();

  /** Runs the steps that start the topology, and leaves nothing behind if one fails. */
  final void form(Runnable steps) {
    try {
      steps.run();
      awaitStable();
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /** Starts a node with the configuration for the port that it announces. */
  final RedisServer addNode(IntFunction<String> configuration) {
    RedisServer node = Loopback.onFreePort(port -> startNode(port, configuration));
    nodes.add(node);
    return node;
  }

  final int announcedPort(RedisServer node) {
    return proxied ? proxy(node).port() : node.port();
  }

  final RedisServer nodeAnnouncing(int port) {
    return nodes.stream().filter(node -> announcedPort(node) == port).findFirst().orElseThrow();
  }

  final List<RedisServer> answering() {
    return nodes.stream().filter(RedisServer::canAnswer).toList();
  }

  static boolean isMaster(RedisServer node) {
    return node.info("role").equals("master");
  }

  static String addresses(List<Integer> ports) {
    return ports.stream().map(port -> Loopback.HOST + ":" + port).collect(joining(","));
  }

  private static boolean isInSync(RedisServer node) {
    return "up".equals(node.info().get("master_link_status"));
  }

  private RedisServer startNode(int port, IntFunction<String> configuration) {
    FaultProxy proxy = proxied ? FaultProxy.to(port) : null;
    int announced = proxy == null ? port : proxy.port();
    try {
      String text = REPLICATION.formatted(announced) + configuration.apply(announced);
      RedisServer node = RedisServer.startMember(port, text, extraConfigArgs);
      if (proxy != null) {
        proxies.put(node, proxy);
      }
      return node;
    } catch (RuntimeException e) {
      if (proxy != null) {
        proxy.close();
      }
      throw e;
    }
  }
}
