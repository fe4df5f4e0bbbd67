package io.l1l2.testkit;

import java.util.ArrayList;
import java.util.List;

/** A master, a replica and three sentinels. */
public final class RedisSentinel extends ReplicatedRedis {
  public static final String MASTER_NAME = "main";

  private static final String MONITOR =
      """
      sentinel monitor main 127.0.0.1 %s 2
      sentinel down-after-milliseconds main %s
      sentinel failover-timeout main 3000
      """;

  /** By default these periods make each step of a failover take up to ten seconds. */
  private static final String HURRY =
      "SENTINEL DEBUG info-period 300 ping-period 300 ask-period 100 publish-period 200"
          + " tilt-period 1000";

  private final List<RedisServer> sentinels = new ArrayList<>();

  private RedisSentinel(boolean proxied, String... extraConfigArgs) {
    super(proxied, extraConfigArgs);
    form(this::startServers);
  }

  /** Starts the topology. The arguments go to the master and the replica. */
  public static RedisSentinel start(String... extraConfigArgs) {
    return new RedisSentinel(false, extraConfigArgs);
  }

  /** Like {@link #start}, with a {@link #proxy} in front of the master and the replica. */
  public static RedisSentinel startWithProxies(String... extraConfigArgs) {
    return new RedisSentinel(true, extraConfigArgs);
  }

  /** Returns {@code redis-sentinel://host:port,host:port,host:port/main}. */
  @Override
  public String uri() {
    List<Integer> ports = sentinels.stream().map(RedisServer::port).toList();
    return "redis-sentinel://" + addresses(ports) + "/" + MASTER_NAME;
  }

  /** The node that the first running sentinel names as the master. */
  public RedisServer master() {
    return masterSeenBy(watching().get(0));
  }

  public RedisServer replica() {
    return replicaOf(master());
  }

  @Override
  public List<RedisServer> masters() {
    return List.of(master());
  }

  public List<RedisServer> sentinels() {
    return List.copyOf(sentinels);
  }

  @Override
  public void close() {
    sentinels.forEach(RedisServer::close);
    super.close();
  }

  @Override
  void promote(RedisServer replica) {
    // A sentinel can accept a failover and then abort it, so ask until the role has changed.
    Waiting.until(
        "Sentinel to promote " + replica,
        () -> {
          boolean promoted = isMaster(replica);
          if (!promoted) {
            askForFailover();
          }
          return promoted;
        });
    Waiting.until("the sentinels to name " + replica, () -> allName(replica));
  }

  @Override
  boolean isAgreed() {
    return allName(master()) && watching().stream().allMatch(this::knowsEveryone);
  }

  private void startServers() {
    int masterPort = announcedPort(addNode(port -> ""));
    addNode(port -> "replicaof 127.0.0.1 " + masterPort);
    String configuration = MONITOR.formatted(masterPort, DOWN_AFTER_MILLIS);
    for (int i = 0; i < 3; i++) {
      RedisServer sentinel =
          Loopback.onFreePort(
              port -> RedisServer.startMember(port, configuration, List.of("--sentinel")));
      sentinels.add(sentinel);
      sentinel.call(HURRY.split(" "));
    }
  }

  private void askForFailover() {
    try {
      watching().get(0).call("SENTINEL", "FAILOVER", MASTER_NAME);
    } catch (RedisConnection.ErrorReplyException e) {
      if (!e.toString().contains("INPROG") && !e.toString().contains("NOGOOD")) {
        throw e;
      }
    }
  }

  private boolean knowsEveryone(RedisServer sentinel) {
    List<String> master = sentinel.strings("SENTINEL", "MASTER", MASTER_NAME);
    return field(master, "flags").equals("master")
        && Integer.parseInt(field(master, "num-other-sentinels")) == sentinels.size() - 1
        && (answering().size() == 1 || seesReplicaInSync(sentinel));
  }

  private static boolean seesReplicaInSync(RedisServer sentinel) {
    return sentinel.call("SENTINEL", "REPLICAS", MASTER_NAME) instanceof List<?> replicas
        && replicas.size() == 1
        && replicas.get(0) instanceof List<?> replica
        && field(replica, "flags").equals("slave")
        && field(replica, "master-link-status").equals("ok");
  }

  private static String field(List<?> fields, String name) {
    return String.valueOf(fields.get(fields.indexOf(name) + 1));
  }

  private boolean allName(RedisServer master) {
    return watching().stream().map(this::masterSeenBy).allMatch(master::equals);
  }

  private RedisServer masterSeenBy(RedisServer sentinel) {
    List<String> address = sentinel.strings("SENTINEL", "GET-MASTER-ADDR-BY-NAME", MASTER_NAME);
    return nodeAnnouncing(Integer.parseInt(address.get(1)));
  }

  private List<RedisServer> watching() {
    return sentinels.stream().filter(RedisServer::canAnswer).toList();
  }
}
