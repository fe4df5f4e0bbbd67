package io.l1l2.testkit;

import java.util.List;
import java.util.stream.IntStream;

/** Three masters with a replica each. */
public final class RedisCluster extends ReplicatedRedis {
  private static final int MASTERS = 3;
  private static final int SLOTS = 16_384;

  private static final String CONFIGURATION =
      """
      cluster-enabled yes
      cluster-announce-ip 127.0.0.1
      cluster-announce-port %1$s
      cluster-port %2$s
      cluster-announce-bus-port %2$s
      cluster-node-timeout %3$s
      cluster-replica-validity-factor 0
      cluster-allow-replica-migration no
      """;

  /** Slots {@code first} to {@code last}, and the port that their master announces. */
  private record Range(long first, long last, int port) {}

  private RedisCluster(boolean proxied, String... extraConfigArgs) {
    super(proxied, extraConfigArgs);
    form(this::startServers);
  }

  /** Starts the cluster. The arguments go to every node. */
  public static RedisCluster start(String... extraConfigArgs) {
    return new RedisCluster(false, extraConfigArgs);
  }

  /** Like {@link #start}, with a {@link #proxy} in front of every node. */
  public static RedisCluster startWithProxies(String... extraConfigArgs) {
    return new RedisCluster(true, extraConfigArgs);
  }

  /** Returns {@code redis-cluster://host:port,…} with all six nodes. */
  @Override
  public String uri() {
    return "redis-cluster://" + addresses(nodes().stream().map(this::announcedPort).toList());
  }

  /** The nodes that own slots, in the order of their first slot. */
  @Override
  public List<RedisServer> masters() {
    return ranges(anyNode()).stream()
        .map(Range::port)
        .distinct()
        .map(this::nodeAnnouncing)
        .toList();
  }

  public int slotOf(String key) {
    return ((Long) anyNode().query("CLUSTER", "KEYSLOT", key)).intValue();
  }

  public RedisServer masterOf(String key) {
    return masterOf(slotOf(key));
  }

  public RedisServer masterOf(int slot) {
    return ranges(anyNode()).stream()
        .filter(range -> range.first() <= slot && slot <= range.last())
        .map(range -> nodeAnnouncing(range.port()))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("No node owns slot " + slot));
  }

  /**
   * A planned failover: master and replica swap roles, and no process ends. Returns the new one.
   */
  public RedisServer switchOver(RedisServer master) {
    RedisServer replica = replicaOf(master);
    replica.call("CLUSTER", "FAILOVER");
    awaitOwner(replica);
    awaitStable();
    return replica;
  }

  /** Begins to move a slot to another master. No key has moved yet. */
  public SlotMigration migrate(int slot, RedisServer target) {
    return new SlotMigration(this, slot, masterOf(slot), target);
  }

  @Override
  void promote(RedisServer replica) {
    try {
      replica.call("CLUSTER", "FAILOVER", "TAKEOVER");
    } catch (RedisConnection.ErrorReplyException e) {
      // On a busy machine the automatic failover can come first.
      if (!isMaster(replica)) {
        throw e;
      }
    }
    awaitOwner(replica);
  }

  @Override
  boolean isAgreed() {
    return answering().stream().allMatch(RedisCluster::isUp)
        && answering().stream().map(RedisCluster::view).distinct().count() == 1;
  }

  static String idOf(RedisServer node) {
    return node.text("CLUSTER", "MYID");
  }

  private void startServers() {
    for (int i = 0; i < 2 * MASTERS; i++) {
      RedisServer node =
          addNode(port -> CONFIGURATION.formatted(port, Loopback.freePort(), DOWN_AFTER_MILLIS));
      node.call("CLUSTER", "SET-CONFIG-EPOCH", "" + (i + 1));
    }
    List<RedisServer> nodes = nodes();
    for (int i = 0; i < MASTERS; i++) {
      int next = (i + 1) * SLOTS / MASTERS;
      nodes.get(i).call("CLUSTER", "ADDSLOTSRANGE", "" + i * SLOTS / MASTERS, "" + (next - 1));
    }
    for (int i = 0; i < nodes.size(); i++) {
      String port = "" + announcedPort(nodes.get(i));
      String busPort = nodes.get(i).strings("CONFIG", "GET", "cluster-port").get(1);
      nodes.subList(0, i).forEach(n -> n.call("CLUSTER", "MEET", Loopback.HOST, port, busPort));
    }
    IntStream.range(0, MASTERS).forEach(i -> follow(nodes.get(MASTERS + i), nodes.get(i)));
  }

  private static void follow(RedisServer replica, RedisServer master) {
    String id = idOf(master);
    Waiting.until(
        replica + " to meet " + master, () -> replica.text("CLUSTER", "NODES").contains(id));
    replica.call("CLUSTER", "REPLICATE", id);
  }

  private void awaitOwner(RedisServer master) {
    int port = announcedPort(master);
    Waiting.until(
        "the cluster to name " + master,
        () ->
            answering().stream()
                .allMatch(
                    node -> isUp(node) && ranges(node).stream().anyMatch(r -> r.port() == port)));
  }

  private RedisServer anyNode() {
    return answering().get(0);
  }

  private static boolean isUp(RedisServer node) {
    return node.query("CLUSTER", "INFO").toString().contains("cluster_state:ok");
  }

  /** What a node believes, without what differs between nodes that agree. */
  private static List<String> view(RedisServer node) {
    // id address flags master ping pong epoch link slots [migrations]
    return node.query("CLUSTER", "NODES")
        .toString()
        .lines()
        .map(
            line ->
                line.replace("myself,", "")
                    .replaceAll(" \\d+ \\d+ \\d+ (dis)?connected| \\[.*", ""))
        .sorted()
        .toList();
  }

  private static List<Range> ranges(RedisServer node) {
    List<?> entries = (List<?>) node.query("CLUSTER", "SLOTS");
    return entries.stream()
        .map(entry -> (List<?>) entry)
        .map(
            entry -> {
              long port = (Long) ((List<?>) entry.get(2)).get(1);
              return new Range((Long) entry.get(0), (Long) entry.get(1), (int) port);
            })
        .toList();
  }
}
