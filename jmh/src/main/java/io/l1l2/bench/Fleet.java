package io.l1l2.bench;

import static java.util.Objects.requireNonNull;

import io.l1l2.bench.contender.CacheNode;
import io.l1l2.bench.contender.Contender;
import io.l1l2.bench.contender.KeyType;
import io.l1l2.bench.contender.L1l2Node;
import io.l1l2.bench.contender.NodeSpec;
import io.l1l2.bench.contender.Product;
import io.l1l2.bench.contender.Source;
import io.l1l2.bench.suite.Forks;
import io.l1l2.bench.suite.Metric;
import io.l1l2.bench.suite.Readings;
import io.l1l2.testkit.RedisConnection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.BenchmarkParams;

/** A benchmark on nodes of one contender, which share a source and an emptied Redis. */
@SuppressWarnings("NullAway.Init") // JMH sets the parameters, and calls the set-up methods.
public abstract class Fleet extends Metered {
  private static final int FILL_BATCH_BYTES = 50_000;

  @Param("L1L2")
  public Contender contender;

  @Param("STRING")
  public KeyType keyType;

  @Param("100")
  public int valueBytes;

  /**
   * Whether l1l2's value has an immutable list. If not, it keeps a record of its own for each
   * entry, with an unmodifiable copy of the list. The peers' value stays as it is.
   */
  @Param("false")
  public boolean immutableList;

  /** Whether the nodes reach Redis through a relay that adds half a millisecond. */
  @Param("false")
  public boolean delayed;

  protected Source source;

  private final List<CacheNode> nodes = new ArrayList<>();
  private BenchmarkParams benchmark;
  private int redisPort;
  private RedisConnection redis;
  private long loadsBefore;
  private long createdBefore;
  private long failuresBefore;
  private double cpuBefore;
  private double commandsBefore;

  /** Starts and fills the nodes. */
  protected abstract void start();

  @Setup(Level.Trial)
  public void open(BenchmarkParams benchmark) {
    this.benchmark = benchmark;
    redisPort = port(delayed ? Forks.DELAYED_PORT : Forks.REDIS_PORT);
    redis = RedisConnection.to(port(Forks.REDIS_PORT));
    redis.call("FLUSHALL");
    Product value = Product.ofSize(valueBytes);
    boolean immutable = needsImmutableList() && contender == Contender.L1L2;
    source = new Source(immutable ? value.withImmutableList() : value);
    start();
  }

  @TearDown(Level.Trial)
  public void close() {
    nodes.forEach(CacheNode::close);
    redis.close();
  }

  protected boolean needsImmutableList() {
    return immutableList;
  }

  protected int threads() {
    return benchmark.getThreads();
  }

  /** The name of the benchmark method that is running. */
  protected String method() {
    return benchmark.getBenchmark().substring(benchmark.getBenchmark().lastIndexOf('.') + 1);
  }

  /** The conditions for a node that the benchmark starts and closes by itself. */
  protected NodeSpec spec(int localSize) {
    return new NodeSpec(redisPort, keyType, source, localSize, NodeSpec.TTL);
  }

  /** Starts a node whose local entries outlive the benchmark. */
  protected CacheNode startNode(int localSize) {
    return startNode(localSize, NodeSpec.TTL);
  }

  protected CacheNode startNode(int localSize, Duration peerLocalTtl) {
    CacheNode node =
        contender.start(new NodeSpec(redisPort, keyType, source, localSize, peerLocalTtl));
    nodes.add(node);
    return node;
  }

  protected void fill(CacheNode node, List<Object> keys) {
    // Hazelcast splits each batch among its 271 partitions.
    int bytes = FILL_BATCH_BYTES * (contender == Contender.HAZELCAST ? 50 : 1);
    int batch = Math.max(1, bytes / valueBytes);
    for (int from = 0; from < keys.size(); from += batch) {
      node.fill(keys.subList(from, Math.min(keys.size(), from + batch)));
    }
  }

  /** Source loads in this iteration. */
  protected long loads() {
    return source.loads() - loadsBefore;
  }

  /** Values constructed in this iteration. l1l2 may construct two for each that it decodes. */
  protected long decodes() {
    return Product.created() - createdBefore;
  }

  /** Commands that Redis ran in this iteration, including those inside scripts. */
  protected double redisCommands() {
    return redisInfo("total_commands_processed") - commandsBefore;
  }

  /** Checks that every read of this iteration was answered by L1. */
  protected void checkOnlyL1Hits() {
    check(loads() == 0, loads() + " reads went to the source");
    check(decodes() == 0, decodes() + " reads went to Redis");
  }

  /** Checks that l1l2 did not, in this iteration, save time by giving up on Redis. */
  protected void checkRedisAnswered() {
    long failures = redisFailures() - failuresBefore;
    check(failures == 0, failures + " calls to Redis failed or timed out");
  }

  /** A number from Redis's {@code INFO}. */
  protected double redisInfo(String field) {
    Matcher line =
        Pattern.compile("(?m)^" + field + ":(\\S+)").matcher(String.valueOf(redis.call("INFO")));
    check(line.find(), "INFO has no " + field);
    return Double.parseDouble(line.group(1));
  }

  @Override
  void startMeters() {
    loadsBefore = source.loads();
    createdBefore = Product.created();
    failuresBefore = redisFailures();
    cpuBefore = redisCpuSeconds();
    commandsBefore = redisInfo("total_commands_processed");
    super.startMeters();
  }

  @Override
  void readMeters() {
    super.readMeters();
    Readings.reportPerOperation(Metric.REDIS_COMMANDS, redisCommands());
    Readings.reportPerOperation(Metric.REDIS_CPU, (redisCpuSeconds() - cpuBefore) * 1e6);
  }

  private static int port(String property) {
    return requireNonNull(Integer.getInteger(property), "Run this by scripts/bench");
  }

  private double redisCpuSeconds() {
    return redisInfo("used_cpu_user") + redisInfo("used_cpu_sys");
  }

  private long redisFailures() {
    return nodes.stream()
        .mapToLong(node -> node instanceof L1l2Node ours ? ours.redisFailures() : 0)
        .sum();
  }
}
