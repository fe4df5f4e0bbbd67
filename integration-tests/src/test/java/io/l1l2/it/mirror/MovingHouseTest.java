package io.l1l2.it.mirror;

import static io.l1l2.it.Rig.eventually;
import static io.l1l2.it.mirror.MirrorTest.on;
import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.cache.Invalidation;
import io.l1l2.cache.TieredCache;
import io.l1l2.cache.TieredCaches;
import io.l1l2.cache.TieredCachesBuilder;
import io.l1l2.it.Rig;
import io.l1l2.testkit.RedisCluster;
import io.l1l2.testkit.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * The deploys of docs/fleet.md, one pod at a time, while every pod writes and reads. A read is
 * stale if it gives less than a write that was in force everywhere when it began.
 */
class MovingHouseTest {
  private static final int PODS = 3;
  private static final int WRITERS = 2;
  private static final int KEYS = 6;
  private static final int WRITES_PER_STATE = 20;

  @RegisterExtension final Rig rig = new Rig();

  private record Pod(TieredCaches node, TieredCache<Integer, Long> cache) {}

  private final AtomicLongArray source = new AtomicLongArray(KEYS);
  private final AtomicLongArray inForce = new AtomicLongArray(KEYS);
  private final AtomicLong writes = new AtomicLong();
  private final AtomicLong reads = new AtomicLong();
  private final AtomicLong staleReads = new AtomicLong();
  private final List<Future<?>> traffic = new ArrayList<>();
  private final List<Pod> pods = new ArrayList<>();

  /** Requests share it, so that a pod is drained before it is closed. */
  private final ReadWriteLock routing = new ReentrantReadWriteLock(true);

  private volatile boolean ended;

  @Test
  void toAnotherNamespaceAndShardCount() throws Exception {
    move(() -> on(rig.redis().uri(), "old"), () -> on(rig.redis().uri(), "new").shards(4));
  }

  @Test
  @Tag("soak")
  void toAnotherRedis() throws Exception {
    RedisServer target = rig.closing(RedisServer.start());
    move(() -> on(rig.redis().uri(), "shop"), () -> on(target.uri(), "shop"));
  }

  @Test
  @Tag("soak")
  void toACluster() throws Exception {
    RedisCluster target = rig.closing(RedisCluster.start());
    move(() -> on(rig.redis().uri(), "shop"), () -> on(target.uri(), "shop"));
  }

  @Test
  void aMoveInOneDeployIsCaughtGivingStaleReads() throws Exception {
    serve(() -> on(rig.redis().uri(), "old"));

    replace(0, on(rig.redis().uri(), "new"));

    eventually().until(() -> staleReads.get() > 0);
    end();
  }

  private void move(Supplier<TieredCachesBuilder> from, Supplier<TieredCachesBuilder> to)
      throws Exception {
    serve(from);

    deploy(() -> from.get().mirror(to.get()));
    deploy(() -> to.get().mirror(from.get()));
    deploy(to);

    end();
    assertThat(staleReads).hasValue(0);
    System.out.printf("%,d writes and %,d reads, none stale%n", writes.get(), reads.get());
  }

  private void serve(Supplier<TieredCachesBuilder> settings) throws Exception {
    for (int i = 0; i < PODS; i++) {
      pods.add(start(settings.get()));
    }
    for (int i = 0; i < WRITERS; i++) {
      int writer = i;
      repeat(() -> write(writer));
    }
    repeat(this::readEverywhere);
    awaitTraffic();
  }

  private void deploy(Supplier<TieredCachesBuilder> settings) throws Exception {
    for (int i = 0; i < PODS; i++) {
      replace(i, settings.get());
    }
  }

  private void replace(int index, TieredCachesBuilder settings) throws Exception {
    Pod fresh = start(settings);
    Pod old;
    routing.writeLock().lock();
    try {
      old = pods.set(index, fresh);
    } finally {
      routing.writeLock().unlock();
    }
    old.node().close();
    awaitTraffic();
  }

  private Pod start(TieredCachesBuilder settings) {
    TieredCaches node = rig.closing(settings.build());
    return new Pod(
        node,
        node.define("flags", Integer.class, Long.class)
            .tags(key -> List.of("key:" + key))
            .build(source::get));
  }

  /** Each key has one writer, which changes it through any pod and in any way. */
  private void write(int writer) {
    var random = ThreadLocalRandom.current();
    Pod pod = pods.get(random.nextInt(PODS));
    int key = writer + WRITERS * random.nextInt(KEYS / WRITERS);
    int way = random.nextInt(5);
    long version = source.get(key) + 1;
    if (way != 0) {
      source.set(key, version);
    }
    Invalidation write =
        switch (way) {
          case 0 -> pod.cache().writeThrough(key, () -> source.incrementAndGet(key)).invalidation();
          case 1 -> pod.cache().put(key, version);
          case 2 -> pod.cache().invalidate(key);
          case 3 -> pod.node().invalidateTag("key:" + key);
          default -> pod.cache().clear();
        };
    assertThat(write.awaitEverywhere(Duration.ofSeconds(30)).isComplete()).isTrue();
    inForce.set(key, version);
    readEverywhere();
    writes.incrementAndGet();
  }

  private void readEverywhere() {
    for (Pod pod : pods) {
      for (int key = 0; key < KEYS; key++) {
        long least = inForce.get(key);
        if (pod.cache().get(key) < least) {
          staleReads.incrementAndGet();
        }
        reads.incrementAndGet();
      }
    }
  }

  private void repeat(Runnable request) {
    traffic.add(
        rig.inBackground(
            () -> {
              while (!ended) {
                routing.readLock().lockInterruptibly();
                try {
                  request.run();
                } finally {
                  routing.readLock().unlock();
                }
              }
              return null;
            }));
  }

  private void awaitTraffic() throws Exception {
    long goal = writes.get() + WRITES_PER_STATE;
    eventually().until(() -> writes.get() >= goal || traffic.stream().anyMatch(Future::isDone));
    if (writes.get() < goal) {
      end();
    }
  }

  private void end() throws Exception {
    ended = true;
    for (Future<?> thread : traffic) {
      thread.get();
    }
  }
}
