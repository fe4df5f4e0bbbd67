package io.l1l2.it.writes;

import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.cache.CacheDefinition;
import io.l1l2.cache.Invalidation;
import io.l1l2.cache.TieredCache;
import io.l1l2.cache.TieredCaches;
import io.l1l2.it.Rig;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** 16 writers on 4 nodes race on one PostgreSQL row, and half of them read it back at once. */
class RacingWritersTest {
  private static final long ROW = 1;

  @RegisterExtension static final Counters db = new Counters();
  @RegisterExtension final Rig rig = new Rig();

  enum Path {
    WRITE_THROUGH,
    VERSIONED_PUT
  }

  @ParameterizedTest
  @EnumSource
  void theCacheEndsEveryRoundEqualToTheRowOrEmpty(Path path) throws Exception {
    race(path, 60);
  }

  @Tag("soak")
  @ParameterizedTest
  @EnumSource
  void alsoOverTenThousandRoundsInAll(Path path) throws Exception {
    race(path, 5_000);
  }

  private void race(Path path, int rounds) throws Exception {
    List<TieredCaches> nodes = new ArrayList<>();
    List<TieredCache<Long, Long>> caches = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      nodes.add(rig.node(node -> node.redis(rig.redis().uri())).caches());
      CacheDefinition<Long, Long> definition = Counters.define(nodes.get(i));
      if (path == Path.VERSIONED_PUT) {
        definition.sourceVersion(total -> total);
      }
      caches.add(definition.build(db::total));
    }
    var random = new Random(5);
    int filled = 0;
    for (int round = 1; round <= rounds; round++) {
      for (TieredCache<Long, Long> cache : caches) {
        assertThat(cache.get(ROW)).isEqualTo(16L * (round - 1));
      }
      List<Future<Invalidation>> writers = new ArrayList<>();
      for (int writer = 0; writer < 16; writer++) {
        TieredCache<Long, Long> cache = caches.get(writer % 4);
        long dawdle = random.nextLong(2_000_000);
        boolean readsBack = random.nextBoolean();
        writers.add(rig.inBackground(() -> write(path, cache, dawdle, readsBack)));
      }
      for (Future<Invalidation> writer : writers) {
        String receipt = writer.get().receipt().orElseThrow();
        nodes.forEach(node -> node.catchUp(receipt));
      }
      long row = db.total(ROW);
      List<Long> cached = caches.stream().map(cache -> cache.getIfPresent(ROW)).toList();
      assertThat(cached).as("round %d", round).isSubsetOf(row, null);
      filled += cached.contains(row) ? 1 : 0;
    }
    System.out.printf(
        "%s: %d rounds, %d ended with the row, the rest empty%n", path, rounds, filled);
    assertThat(filled).isPositive();
  }

  /** Dawdles after the commit, so that writers reach Redis in another order than they committed. */
  private Invalidation write(
      Path path, TieredCache<Long, Long> cache, long dawdleNanos, boolean readsBack)
      throws Exception {
    var committed = new AtomicLong();
    Callable<Long> commit =
        () -> {
          committed.set(db.increment(ROW));
          LockSupport.parkNanos(dawdleNanos);
          return committed.get();
        };
    Invalidation outcome =
        path == Path.WRITE_THROUGH
            ? cache.writeThrough(ROW, commit::call).invalidation()
            : cache.put(ROW, commit.call());
    if (readsBack) {
      assertThat(cache.get(ROW)).as("own write").isGreaterThanOrEqualTo(committed.get());
    }
    return outcome;
  }
}
