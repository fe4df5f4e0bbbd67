package io.l1l2.cache;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.l1l2.bus.Connector;
import io.l1l2.bus.Keyspace;
import io.l1l2.bus.RedisUri;
import io.l1l2.cache.internal.lastgood.SnapshotFile;
import io.l1l2.cache.internal.model.NodeSettings;
import io.l1l2.cache.internal.model.Settings;
import io.l1l2.cache.internal.model.ThisProcess;
import io.l1l2.cache.internal.names.Subjects;
import io.l1l2.cache.internal.node.Node;
import io.l1l2.serialization.internal.KeyText;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.observation.ObservationRegistry;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/**
 * The settings of a node. Choose one of {@link #redis}, {@link #redisson(RedissonClient)} and
 * {@link #localOnly}, and with Redis a {@link #namespace}. A bad value is refused with {@link
 * IllegalArgumentException}.
 */
public final class TieredCachesBuilder {
  private @Nullable String uri;
  private @Nullable Config config;
  private @Nullable RedissonClient client;
  private boolean localOnly;
  private @Nullable String namespace;
  private MeterRegistry meters = noMeters();
  private ObservationRegistry observations = ObservationRegistry.NOOP;
  private Duration redisTimeout = Duration.ofMillis(200);
  private Duration heartbeat = Duration.ofMillis(250);
  private Duration leaseTime = Duration.ofSeconds(2);
  private @Nullable Integer shards;
  private int logLength = 32_768;
  private int maxQueuedInvalidations = 100_000;
  private long localMaximumBytes = Runtime.getRuntime().maxMemory() / 4;
  private @Nullable LongSupplier clock;
  private boolean coarseClock;
  private @Nullable Path snapshotDirectory;
  private @Nullable String nodeName;
  private boolean listed = true;
  private final List<TieredCachesBuilder> mirrors = new ArrayList<>();

  TieredCachesBuilder() {}

  /**
   * Connects to {@code redis://[user:password@]host[:port][/database]}, {@code
   * redis-sentinel://host:port,host:port/master[/database]} or {@code
   * redis-cluster://host:port,host:port}. Write {@code rediss} for TLS.
   */
  @CanIgnoreReturnValue
  public TieredCachesBuilder redis(String uri) {
    config = RedisUri.toConfig(requireNonNull(uri, "uri"));
    this.uri = uri;
    return this;
  }

  /** Connects with a client of the node's own, for settings that a URI cannot hold. */
  @CanIgnoreReturnValue
  public TieredCachesBuilder redisson(Config config) {
    this.config = requireNonNull(config, "config");
    uri = null;
    return this;
  }

  /** Borrows a client, and never shuts it down. Its codec, retries and read mode do not matter. */
  @CanIgnoreReturnValue
  public TieredCachesBuilder redisson(RedissonClient client) {
    this.client = requireNonNull(client, "client");
    return this;
  }

  /**
   * Uses no Redis, for unit tests: values live in L1 until {@code ttl}, and nothing is shared.
   *
   * <p>Every write counts as acknowledged. Values still pass through the codec, so a test sees what
   * another node would read.
   */
  @CanIgnoreReturnValue
  public TieredCachesBuilder localOnly() {
    localOnly = true;
    return this;
  }

  /** Nodes with the same namespace share caches; others never meet. */
  @CanIgnoreReturnValue
  public TieredCachesBuilder namespace(String namespace) {
    Subjects.name("namespace", namespace);
    this.namespace = namespace;
    return this;
  }

  /**
   * What the {@linkplain TieredCaches#nodes roster} and the change log call this node, in up to 200
   * characters. Default: the host's name and the process id.
   */
  @CanIgnoreReturnValue
  public TieredCachesBuilder nodeName(String name) {
    Subjects.name("node name", name);
    nodeName = name;
    return this;
  }

  /**
   * Also sends every write of this node, as an invalidation, to another Redis or namespace: for a
   * second region, or while moving from one to the other. Call it once for each.
   *
   * <p>Describe the other side as for one of its own nodes, above all its {@link #shards}. Without
   * a Redis or a namespace, it has this node's. Meters and the settings of L1 have no effect there.
   *
   * <p>A write waits for both sides, and is acknowledged only if both have confirmed it. For a side
   * that is down, it is queued and replayed. Nothing is read from the other side, and sides may
   * mirror each other.
   */
  @CanIgnoreReturnValue
  public TieredCachesBuilder mirror(TieredCachesBuilder other) {
    mirrors.add(requireNonNull(other, "other"));
    return this;
  }

  /** Publishes the node's and its caches' meters. Default: none. */
  @CanIgnoreReturnValue
  public TieredCachesBuilder meterRegistry(MeterRegistry registry) {
    meters = requireNonNull(registry, "registry");
    return this;
  }

  /** Observes loads and calls to Redis, never L1 hits. Default: none. */
  @CanIgnoreReturnValue
  public TieredCachesBuilder observationRegistry(ObservationRegistry registry) {
    observations = requireNonNull(registry, "registry");
    return this;
  }

  /**
   * About how much heap the L1s of all the node's caches may take together. Default: a quarter of
   * it.
   *
   * <p>At the bound, the cache that has the most gives up its coldest entries. Watched keys stay.
   */
  @CanIgnoreReturnValue
  public TieredCachesBuilder localMaximumBytes(long bytes) {
    localMaximumBytes = Settings.between("localMaximumBytes", bytes, 0L, Long.MAX_VALUE);
    return this;
  }

  /**
   * Saves the values of {@link CacheDefinition#lastKnownGood} caches in this directory, so that the
   * next process can answer with both Redis and the source down. {@link #build} creates it if need
   * be, and throws {@link IllegalStateException} if it cannot. Default: nothing is saved.
   *
   * <p>A cache's file is read when the cache is built. A saved value is only ever a last value, so
   * a read first tries Redis and the source. A {@link FallbackWatch} cannot wait for that, and
   * gives the saved value, unconfirmed, meanwhile. Saved ages go by the wall clock, since no other
   * outlives a process.
   *
   * <p>The file is written about 50 ms after a change, and when the node closes. After each write
   * the node pauses for 200 ms, or up to 30 s to keep a large cache to a twentieth of the time and
   * 1 MB a second. A failed write is logged and tried again.
   *
   * <p>The file is replaced atomically, and on POSIX systems only its owner can read it. Processes
   * may share a directory, and the last to write a file wins.
   */
  @CanIgnoreReturnValue
  public TieredCachesBuilder snapshotDirectory(Path directory) {
    snapshotDirectory = requireNonNull(directory, "snapshotDirectory");
    return this;
  }

  /**
   * How long to wait for a reply from Redis. Default 200 ms.
   *
   * <p>It can be up to 1 hour.
   */
  @CanIgnoreReturnValue
  public TieredCachesBuilder redisTimeout(Duration timeout) {
    redisTimeout =
        Settings.between("redisTimeout", timeout, Duration.ofMillis(1), Duration.ofHours(1));
    return this;
  }

  /**
   * How often the node asks Redis for changes that it missed. Default 250 ms.
   *
   * <p>Keep it well under every cache's {@code localTtl}, which the builder does not check.
   */
  @CanIgnoreReturnValue
  public TieredCachesBuilder heartbeat(Duration interval) {
    heartbeat = Settings.positive("heartbeat", interval);
    return this;
  }

  /**
   * How long other nodes wait for the load of a node that has died. Default 2 s.
   *
   * <p>It can be from 300 ms to 1 hour. A live node renews its leases, and a bulk read adds this
   * much for each 10,000 keys.
   */
  @CanIgnoreReturnValue
  public TieredCachesBuilder leaseTime(Duration time) {
    leaseTime = Settings.between("leaseTime", time, Duration.ofMillis(300), Duration.ofHours(1));
    return this;
  }

  /**
   * The namespace's shard count, a power of two up to 256. All nodes must agree. The default is 16
   * in a Cluster, to spread over its masters, and otherwise 1, since each shard has its own round
   * trips.
   */
  @CanIgnoreReturnValue
  public TieredCachesBuilder shards(int count) {
    if (Integer.bitCount(Settings.between("shards", count, 1, Keyspace.MAX_SHARDS)) != 1) {
      throw new IllegalArgumentException("shards must be a power of two, but is " + count);
    }
    shards = count;
    return this;
  }

  /**
   * How many records the change log keeps, split evenly over the shards. Default 32,768.
   *
   * <p>It can be from 16 to 1,000,000.
   */
  @CanIgnoreReturnValue
  public TieredCachesBuilder logLength(int records) {
    logLength = Settings.between("logLength", records, 16, 1_000_000);
    return this;
  }

  /**
   * How many invalidations queue before they collapse to a clear, split evenly over the shards.
   * Default 100,000.
   */
  @CanIgnoreReturnValue
  public TieredCachesBuilder maxQueuedInvalidations(int count) {
    maxQueuedInvalidations = Settings.atLeast("maxQueuedInvalidations", count, 1);
    return this;
  }

  /**
   * Takes the time from a thread that reads it every millisecond, which makes hits faster. After
   * the process was paused, a read may then see an invalidated value until that thread has run.
   *
   * <p>The same holds for an expired value, and while that thread gets no CPU. The node's own
   * writes are still seen at once. This cannot be combined with {@link #clock}.
   */
  @CanIgnoreReturnValue
  public TieredCachesBuilder coarseClock() {
    coarseClock = true;
    return this;
  }

  /**
   * Replaces {@link System#nanoTime} for the ages and deadlines of L1 entries, in tests. Timeouts,
   * the heartbeat and expiry in Redis keep to real time.
   */
  @CanIgnoreReturnValue
  public TieredCachesBuilder clock(LongSupplier nanos) {
    clock = requireNonNull(nanos, "clock");
    return this;
  }

  /**
   * Starts the node. If Redis is down, the node works without it and attaches later; a silent
   * server holds this call for at most five seconds.
   *
   * @throws IllegalStateException if the settings contradict each other, or Redis answers with a
   *     mistake in the set-up, such as a wrong password or another shard count
   */
  public TieredCaches build() {
    if ((config != null ? 1 : 0) + (client != null ? 1 : 0) + (localOnly ? 1 : 0) != 1) {
      throw new IllegalStateException(
          "Call exactly one of redis(uri), redisson(client) and localOnly()");
    }
    if (namespace == null && !localOnly) {
      throw new IllegalStateException(
          "Call namespace(name), so that services that share a Redis do not share caches");
    }
    if (coarseClock && clock != null) {
      throw new IllegalStateException("Call at most one of coarseClock() and clock(nanos)");
    }
    if (snapshotDirectory != null) {
      SnapshotFile.createDirectory(snapshotDirectory);
    }
    if (localOnly && !mirrors.isEmpty()) {
      throw new IllegalStateException("A localOnly() node cannot have a mirror");
    }
    String name = requireNonNullElse(namespace, "local");
    return new TieredCaches(
        new Node(
            settings(connector(), name, meters, nodeName(), listed),
            mirrors.stream().map(other -> settingsOfMirror(other, name)).toList()));
  }

  private NodeSettings settingsOfMirror(TieredCachesBuilder other, String ownNamespace) {
    if (other.localOnly
        || !other.mirrors.isEmpty()
        || (other.config != null && other.client != null)) {
      throw new IllegalStateException(
          "A mirror takes at most one of redis(uri) and redisson(client), and neither localOnly()"
              + " nor a mirror of its own");
    }
    TieredCachesBuilder place = other.config == null && other.client == null ? this : other;
    String name = requireNonNullElse(other.namespace, ownNamespace);
    if (name.equals(ownNamespace) && place.redisAsGiven().equals(redisAsGiven())) {
      throw new IllegalStateException(
          "A mirror needs another Redis or another namespace than the node's own, '" + name + "'");
    }
    return other.settings(place.connector(), name, new CompositeMeterRegistry(), nodeName(), false);
  }

  private NodeSettings settings(
      @Nullable Connector connector,
      String namespace,
      MeterRegistry meters,
      String nodeName,
      boolean listed) {
    int shardCount =
        requireNonNullElse(shards, connector != null && connector.isCluster() ? 16 : 1);
    return new NodeSettings(
        connector,
        namespace,
        meters,
        observations,
        redisTimeout,
        heartbeat,
        leaseTime,
        shardCount,
        (logLength - 1) / shardCount + 1,
        (maxQueuedInvalidations - 1) / shardCount + 1,
        localMaximumBytes,
        clock,
        coarseClock,
        snapshotDirectory,
        nodeName,
        listed);
  }

  private String nodeName() {
    return KeyText.escape(nodeName != null ? nodeName : ThisProcess.name());
  }

  private Object redisAsGiven() {
    return client != null ? client : uri != null ? uri : requireNonNull(config);
  }

  private @Nullable Connector connector() {
    if (client != null) {
      return Connector.borrowing(client);
    }
    return config == null ? null : Connector.owning(config);
  }

  /** A registry that keeps nothing, since meters would be most of an idle cache's memory. */
  private static MeterRegistry noMeters() {
    var registry = new CompositeMeterRegistry();
    registry.config().meterFilter(MeterFilter.deny());
    return registry;
  }
}
