package io.l1l2.bench;

import static io.l1l2.bench.contender.Contender.JETCACHE;
import static io.l1l2.bench.contender.Contender.JETCACHE_JEDIS;
import static io.l1l2.bench.contender.Contender.L1L2;
import static io.l1l2.bench.contender.Contender.REDISSON;
import static org.awaitility.Awaitility.await;

import io.l1l2.bench.contender.CacheNode;
import io.l1l2.bench.contender.Role;
import io.l1l2.bench.suite.Case;
import io.l1l2.bench.suite.Group;
import io.l1l2.bench.suite.Metric;
import io.l1l2.bench.suite.Pace;
import io.l1l2.bench.suite.Target;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Operations that change Redis, on one node while a second one listens. */
@SuppressWarnings("NullAway.Init")
public class Write extends Fleet {
  public static final List<Group> GROUPS =
      List.of(
          Group.of(
              "invalidate",
              "Invalidate",
              Group.REMOTE_COSTS,
              alone("1 thread", "invalidate"),
              alone("1 thread", "invalidate").delayed(),
              crowded("64 threads", "invalidate"),
              crowded("64 threads", "invalidate").delayed()),
          Group.of(
              "store",
              "Cold load and put",
              Group.REMOTE_COSTS,
              crowded("Cold load, 64 threads", "coldLoad"),
              crowded("Cold load, 64 threads", "coldLoad").delayed(),
              alone("Cold load, 1 thread", "coldLoad").delayed(),
              // The compiler takes longer over a put than over the other paths.
              crowded("Put, 64 threads", "put").pace(new Pace(16, 8, 1_000)).skipInQuickMode(),
              crowded("Put, 64 threads", "put").delayed(),
              alone("Put, 1 thread", "put").delayed()),
          Group.of(
              "fan-out",
              "Redis's work for a write that 100 nodes hear",
              List.of(),
              burst("One writer").with("nodes", 100).pace(new Pace(8, 6, 1_000)),
              burst("64 writers").with("subscribers", 98).threads(64).pace(Pace.CROWDED)));

  private static final int LOCAL_SIZE = 10_000;

  /** How many nodes there are, the writer included. */
  @Param("2")
  public int nodes;

  /** How many further nodes are stood in for by an {@link Audience}. */
  @Param("0")
  public int subscribers;

  private final AtomicLong next = new AtomicLong();
  private final LongAdder unconfirmed = new LongAdder();
  private CacheNode.TwoLevel writer;
  private List<CacheNode> listeners;
  private Audience audience;
  private long first;
  private long stored;
  private long used;
  private boolean ready;
  private long probes;

  private static Case alone(String label, String method) {
    return new Case(label, Write.class)
        .pace(new Pace(16, 6, 300))
        .run(method, L1L2, JETCACHE_JEDIS, REDISSON)
        .expect(Target.atMost(1.15, Metric.TIME, Role.PEER, "the best peer's latency"))
        .skipInQuickMode();
  }

  private static Case burst(String label) {
    return new Case(label, Write.class)
        .headline(Metric.REDIS_CPU)
        .run("put", L1L2, JETCACHE, REDISSON)
        .expect(Target.timesBestPeer(2))
        .skipInQuickMode();
  }

  private static Case crowded(String label, String method) {
    return new Case(label, Write.class)
        .threads(64)
        .pace(Pace.CROWDED)
        .run(method, L1L2, JETCACHE, JETCACHE_JEDIS, REDISSON)
        .expect(Target.timesBestPeer(2));
  }

  @Override
  protected void start() {
    writer = (CacheNode.TwoLevel) startNode(LOCAL_SIZE);
    listeners = Stream.generate(() -> startNode(LOCAL_SIZE)).limit(nodes - 1).toList();
    awaitListeners(); // Only then have all subscribed.
    audience = new Audience(spec(0).redisPort(), subscribers);
  }

  @TearDown
  public void closeAudience() {
    audience.close();
  }

  /**
   * JMH's other threads spin through a shared set-up, which would starve a fill. Here they block.
   */
  @State(Scope.Thread)
  public static class Ready {
    @Setup(Level.Iteration)
    public void await(Write benchmark) {
      benchmark.getReady();
    }
  }

  @Override
  protected void prepare() {
    // While its breaker is open, l1l2 queues millions of writes. They say nothing of the need.
    used = next.get() - first - unconfirmed.sum();
    first = next.get();
    ready = false;
    unconfirmed.reset();
  }

  private synchronized void getReady() {
    if (!ready) {
      if (method().equals("invalidate")) {
        stockUp();
      }
      awaitListeners();
      var unused = audience.takeBytes();
      startMeters();
      ready = true;
    }
  }

  /** Redisson tells nobody about removing a key that is absent, so each key is stored first. */
  private void stockUp() {
    long wanted = first + Math.max(LOCAL_SIZE, 3 * used);
    fill(writer, keyType.keys(Math.max(first, stored), wanted));
    stored = Math.max(stored, wanted);
  }

  @Override
  protected void conclude() {
    checkRedisAnswered();
    long operations = next.get() - first;
    long expectedLoads = method().equals("coldLoad") ? operations : 0;
    check(loads() == expectedLoads, loads() + " loads in " + operations + " operations");
    check(!method().equals("invalidate") || next.get() <= stored, "The stored keys ran out");
    check(audience.takeBytes() >= operations * subscribers, "The subscribers missed writes");
    check(unconfirmed.sum() == 0, "Redis did not confirm " + unconfirmed + " writes");
  }

  /** Proves that the other nodes hear the first, and lets them work off what they were sent. */
  private void awaitListeners() {
    Object key = keyType.key(- ++probes);
    listeners.forEach(listener -> listener.get(key));
    long old = source.value().version();
    source.change();
    await("the other nodes to see a change")
        .atMost(Duration.ofMinutes(1))
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(2))
        .until(
            () ->
                writer.put(key, source.value())
                    && listeners.stream().allMatch(listener -> listener.get(key).version() > old));
  }

  @Benchmark
  public void invalidate(Ready unused) {
    confirm(writer.invalidate(keyType.key(next.getAndIncrement())));
  }

  /** A read of a key that nobody has, from a source that answers at once. */
  @Benchmark
  public Object coldLoad(Ready unused) {
    return writer.get(keyType.key(next.getAndIncrement()));
  }

  @Benchmark
  public void put(Ready unused) {
    confirm(writer.put(keyType.key(next.getAndIncrement() % LOCAL_SIZE), source.value()));
  }

  private void confirm(boolean confirmed) {
    if (!confirmed) {
      unconfirmed.increment();
    }
  }
}
