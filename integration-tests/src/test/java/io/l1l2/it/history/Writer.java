package io.l1l2.it.history;

import io.l1l2.cache.Invalidation;
import io.l1l2.cache.Target;
import io.l1l2.cache.TieredCache;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** One thread's random writes on one node. Each changes the source, then tells the cache. */
final class Writer implements Runnable {
  /** What to call. In the versioned cache, the first three name the row's version. */
  enum Kind {
    INVALIDATE,
    PUT,
    WRITE_THROUGH,
    INVALIDATE_ALL,
    TAG,
    CLEAR
  }

  private final Checker checker;
  private final Peer peer;
  private final List<Peer> peers;
  private final WriteLocks locks;
  private final Waits waits;
  private final AtomicInteger lastKey;
  private final RandomGenerator random;

  /** All writers share {@code lastKey}, and often write that key again, so that they race. */
  Writer(
      Checker checker,
      Peer peer,
      List<Peer> peers,
      WriteLocks locks,
      Waits waits,
      AtomicInteger lastKey,
      RandomGenerator random) {
    this.checker = checker;
    this.peer = peer;
    this.peers = peers;
    this.locks = locks;
    this.waits = waits;
    this.lastKey = lastKey;
    this.random = random;
  }

  @Override
  public void run() {
    int key = random.nextInt(3) == 0 ? lastKey.get() : Rows.pick(random);
    lastKey.set(key);
    int roll = random.nextInt(1000);
    if (roll < 2) {
      write(Kind.CLEAR, keysWhere(other -> other % 2 == key % 2));
    } else if (roll < 12) {
      write(Kind.TAG, keysWhere(other -> Rows.tagOf(other).equals(Rows.tagOf(key))));
    } else if (roll < 60) {
      write(Kind.INVALIDATE_ALL, Rows.pickBeside(key, 6, random));
    } else {
      write(
          roll < 200 ? Kind.WRITE_THROUGH : roll < 450 ? Kind.PUT : Kind.INVALIDATE, List.of(key));
    }
    Pause.millis(random.nextInt(random.nextBoolean() ? 5 : 150));
  }

  private static List<Integer> keysWhere(IntPredicate test) {
    return IntStream.range(0, Rows.KEYS).filter(test).boxed().toList();
  }

  private Told tell(Kind kind, List<Integer> keys) {
    List<Lock> held = locks.acquire(kind, keys);
    keys.forEach(checker.loads::writeBegins);
    var write = new Write(kind.name().toLowerCase(Locale.ROOT), peer.id, System.nanoTime());
    Invalidation outcome;
    try {
      outcome = untilTold(() -> call(kind, keys, write), keys);
    } finally {
      held.forEach(Lock::unlock);
    }
    long end = System.nanoTime();
    checker.staleness.returned(write, end, outcome.isAcknowledged());
    keys.forEach(key -> checker.loads.writeEnded(key, end, kind == Kind.WRITE_THROUGH));
    return new Told(write, outcome);
  }

  private record Told(Write write, Invalidation outcome) {}

  private void write(Kind kind, List<Integer> keys) {
    Told told = tell(kind, keys);
    waits.offer(told.write(), told.outcome(), keys);
    if (random.nextInt(3) == 0) {
      readBack(checker, peer, "get after its own write", keys.get(0), random);
    }
    if (told.outcome().isAcknowledged() && random.nextInt(5) == 0) {
      handOver(told.write(), told.outcome().receipt().orElseThrow(), keys.get(0));
    }
  }

  /** Keys that race by chance are written again too soon for an older value to show. */
  private void letAnotherNodeOvertake(int key) {
    Peer other = peers.get(random.nextInt(peers.size()));
    if (other.id != peer.id) {
      var unused =
          new Writer(checker, other, peers, locks, waits, lastKey, random)
              .tell(Kind.INVALIDATE, List.of(key));
    }
  }

  /**
   * After a call that an injected error ended, the writer invalidates, as any user would have to.
   */
  private Invalidation untilTold(Supplier<Invalidation> call, List<Integer> keys) {
    long start = System.nanoTime();
    try {
      return call.get();
    } catch (RuntimeException | Error e) {
      if (!checker.excuses(peer, start, e)) {
        throw e;
      }
    }
    int key = keys.get(0);
    TieredCache<Integer, Row> cache = peer.cacheOf(key);
    return untilTold(
        () ->
            keys.size() == 1 && Rows.isVersioned(key)
                ? cache.invalidate(key, checker.rows.version(key))
                : peer.caches.invalidate(
                    keys.stream()
                        .map(each -> new Target.Key(peer.cacheOf(each).name(), "" + each))
                        .toList()),
        keys);
  }

  private Invalidation call(Kind kind, List<Integer> keys, Write write) {
    int key = keys.get(0);
    TieredCache<Integer, Row> cache = peer.cacheOf(key);
    if (kind == Kind.WRITE_THROUGH) {
      return cache.writeThrough(key, () -> Rows.valueOf(key, commit(write, keys))).invalidation();
    }
    long version = commit(write, keys);
    boolean async = random.nextInt(4) == 0;
    return switch (kind) {
      case PUT -> {
        Row row = Rows.valueOf(key, version);
        if (!Rows.isVersioned(key) && random.nextInt(4) == 0) {
          letAnotherNodeOvertake(key);
        }
        yield async ? cache.async().put(key, row).join() : cache.put(key, row);
      }
      case INVALIDATE -> {
        if (Rows.isVersioned(key)) {
          yield cache.invalidate(key, version);
        }
        yield async ? cache.async().invalidate(key).join() : cache.invalidate(key);
      }
      case INVALIDATE_ALL -> cache.invalidateAll(keys);
      case TAG -> peer.caches.invalidateTag(Rows.tagOf(key));
      default -> cache.clear();
    };
  }

  /** Commits every row, and returns the last one's version, at times late. */
  private long commit(Write write, List<Integer> keys) {
    long version = 0;
    for (int key : keys) {
      version = checker.rows.commit(key);
      checker.staleness.committed(write, key, version);
    }
    Checker.dawdle();
    return version;
  }

  private void handOver(Write write, String receipt, int key) {
    Peer other = peers.get(random.nextInt(peers.size()));
    LoadRules.Activity link = checker.loads.linkOf(other.id);
    long start = System.nanoTime();
    link.begin();
    try {
      other.caches.catchUp(receipt);
      write.caughtUp(other.id, System.nanoTime());
    } catch (RuntimeException | Error e) {
      if (!checker.excuses(other, start, e)) {
        throw e;
      }
    } finally {
      link.end(System.nanoTime());
    }
    readBack(checker, other, "get after catchUp", key, random);
  }

  static void readBack(Checker checker, Peer node, String call, int key, RandomGenerator random) {
    // Either may come first, since each would repair what the other should find.
    boolean derivedFirst = random.nextBoolean();
    if (derivedFirst) {
      readDerived(checker, node, call, key, Recipe.pick(random));
    }
    checker.read(call, node, read -> read.saw(key, node.cacheOf(key).get(key)));
    if (!derivedFirst) {
      readDerived(checker, node, call, key, Recipe.pick(random));
    }
  }

  private static void readDerived(Checker checker, Peer node, String call, int key, Recipe recipe) {
    checker.read(call, node, read -> read.saw(recipe, key, node.derived.of(recipe).get(key)));
  }
}
