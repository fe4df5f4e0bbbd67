package io.l1l2.it.promises;

import static io.l1l2.it.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.cache.Invalidation;
import io.l1l2.cache.Read;
import io.l1l2.cache.TieredCache;
import io.l1l2.cache.TieredCaches;
import io.l1l2.cache.TieredCachesBuilder;
import io.l1l2.it.Rig;
import io.l1l2.it.Rig.TestNode;
import io.l1l2.testkit.Command;
import io.l1l2.testkit.FaultProxy;
import io.l1l2.testkit.Gate;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/**
 * What the tests of the promises share. The nodes' clocks stand still until a test moves them, so a
 * value never leaves L1 merely because the test was slow.
 */
abstract class Scenario {
  static final String KEY = "k";
  static final String OLD = "old";
  static final String NEW = "new";
  static final String TAG = "t";
  static final Duration PAST_LOCAL_TTL = Duration.ofSeconds(5).plusNanos(1);

  /** For nodes whose calls are meant to time out. */
  static final Consumer<TieredCachesBuilder> IMPATIENT = b -> b.redisTimeout(Duration.ofSeconds(1));

  @RegisterExtension final Rig rig = new Rig();

  /** A node and its cache over the rig's source. */
  record Member(TestNode node, TieredCache<String, String> cache) {
    FaultProxy proxy() {
      return node.proxy();
    }

    String get() {
      return cache.get(KEY);
    }

    /** What either level has, without loading. */
    String cached() {
      return cache.getIfPresent(KEY);
    }

    int queued() {
      return node.caches().stats().queuedInvalidations();
    }
  }

  /** The ways to tell the cache that {@link #KEY} is now {@link #NEW}. */
  enum Write {
    INVALIDATE,
    PUT,
    CLEAR,
    TAG;

    Invalidation on(Member writer) {
      writer.node().source().set(KEY, NEW);
      return switch (this) {
        case INVALIDATE -> writer.cache().invalidate(KEY);
        case PUT -> writer.cache().put(KEY, NEW);
        case CLEAR -> writer.cache().clear();
        case TAG -> writer.node().caches().invalidateTag(Scenario.TAG);
      };
    }

    /** Matches the first request of this write. */
    Predicate<Command> request() {
      return Command.script(this == PUT ? "put" : "invalidate");
    }

    void acknowledgedOn(Member writer) {
      assertThat(on(writer).isAcknowledged()).as("acknowledged").isTrue();
    }
  }

  @BeforeEach
  void fillSource() {
    rig.source.set(KEY, OLD);
  }

  Member member() {
    return member(builder -> {});
  }

  Member member(Consumer<TieredCachesBuilder> settings) {
    return member(node(settings));
  }

  Member member(TestNode node) {
    return new Member(node, node.define().tags(key -> List.of(TAG)).build(rig.source));
  }

  TestNode node() {
    return node(builder -> {});
  }

  /** A node with a connection per call, so that a held call holds up no other. */
  TestNode node(Consumer<TieredCachesBuilder> settings) {
    return borrowing((config, uri) -> pooled(config, uri), settings);
  }

  /** A node on a borrowed client, which is set up for the URI of the node's proxy. */
  TestNode borrowing(BiConsumer<Config, String> client, Consumer<TieredCachesBuilder> settings) {
    FaultProxy proxy = rig.closing(FaultProxy.to(rig.redis().port()));
    Config config = new Config().setThreads(2).setNettyThreads(2);
    client.accept(config, proxy.uri());
    RedissonClient redisson = Redisson.create(config);
    rig.<AutoCloseable>closing(() -> redisson.shutdown(0, 1, TimeUnit.SECONDS));
    return start(proxy, TieredCaches.builder().redisson(redisson), settings);
  }

  /** A node with the library's own client, for faults of whole connections. */
  TestNode ownClient(Consumer<TieredCachesBuilder> settings) {
    FaultProxy proxy = rig.closing(FaultProxy.to(rig.redis().port()));
    return start(proxy, TieredCaches.builder().redis(proxy.uri()), settings);
  }

  static void pooled(Config config, String uri) {
    config
        .useSingleServer()
        .setAddress(uri)
        .setConnectionMinimumIdleSize(1)
        .setPingConnectionInterval(0);
  }

  private TestNode start(
      FaultProxy proxy, TieredCachesBuilder builder, Consumer<TieredCachesBuilder> settings) {
    var clock = new AtomicLong();
    builder
        .namespace(Rig.NAMESPACE)
        .redisTimeout(Duration.ofMinutes(1))
        .leaseTime(Duration.ofMinutes(1))
        .heartbeat(Duration.ofMillis(25))
        .clock(clock::get);
    settings.accept(builder);
    var node = new TestNode(rig.closing(builder.build()), proxy, clock, rig.source);
    if (rig.redis().isRunning()) {
      confirm(node);
    }
    return node;
  }

  /** Waits until a heartbeat that was sent after this call has confirmed every shard. */
  static void confirm(TestNode node) {
    node.advance(Duration.ofNanos(1));
    eventually()
        .until(
            () ->
                node.caches().stats().sinceConfirmed().isZero()
                    && node.caches().stats().shardsDown() == 0);
  }

  /** Leaves a node without hints and heartbeats. Its reads and writes still reach Redis. */
  HeldHeartbeat deafen(TestNode node) {
    node.proxy().dropMessages();
    return holdHeartbeat(node);
  }

  HeldHeartbeat holdHeartbeat(TestNode node) {
    return rig.closing(new HeldHeartbeat(node.proxy()));
  }

  /** Puts {@link #OLD} into Redis and into each member's L1. */
  void warm(Member... members) {
    for (Member member : members) {
      assertThat(member.get()).isEqualTo(OLD);
      awaitStored(KEY);
      assertThat(member.cache().read(KEY).level()).isEqualTo(Read.Level.L1);
    }
  }

  /** Starts a read, and returns once its loader has read the source. */
  PausedLoad pauseLoad(Member member) {
    Gate gate = rig.closing(rig.source.pauseNextLoad(KEY));
    Future<String> read = rig.inBackground(member::get);
    gate.awaitArrival();
    return new PausedLoad(gate, read);
  }

  record PausedLoad(Gate gate, Future<String> read) {
    String resume() throws Exception {
      gate.open();
      return read.get();
    }
  }

  static void awaitRefusedFill(Member member) {
    eventually().untilAsserted(() -> assertThat(member.cache().stats().refusedFills()).isOne());
  }

  void awaitStored(String key) {
    eventually().until(() -> isStored(key));
  }

  /** Whether the key's entry in Redis holds a value, current or not. */
  boolean isStored(String key) {
    return !redisKeys("e:" + Rig.CACHE + ":" + key).isEmpty();
  }

  /** The Redis keys whose name after the shard's prefix matches a glob. */
  List<String> redisKeys(String glob) {
    return rig.redis().strings("KEYS", "l1l2:*}:" + glob);
  }

  /** Runs the writes, then puts Redis back in one step, as a failover to a lagging replica does. */
  void loseWritesOf(Runnable writes) {
    redisKeys("*").forEach(key -> rig.redis().call("COPY", key, key, "DB", "1"));
    writes.run();
    rig.redis().call("SWAPDB", "0", "1");
  }

  /** Makes Redis answer every script with an error, so that calls fail without a wait. */
  void refuseScripts() {
    rig.redis().call("CONFIG", "SET", "min-replicas-to-write", "1");
  }

  void acceptScripts() {
    rig.redis().call("CONFIG", "SET", "min-replicas-to-write", "0");
  }

  /** Lets real time pass, for what Redis or another process measures. */
  static void letPass(Duration time) {
    long start = System.nanoTime();
    eventually().until(() -> System.nanoTime() - start > time.toNanos());
  }

  static List<String> keys(int count) {
    return IntStream.range(0, count).mapToObj(i -> "key" + i).toList();
  }
}
