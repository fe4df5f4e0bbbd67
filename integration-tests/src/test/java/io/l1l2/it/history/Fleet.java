package io.l1l2.it.history;

import io.l1l2.it.Rig;
import io.l1l2.testkit.RedisTopology;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The nodes of a run, each behind its own {@link Network}, and the threads that call them. Nodes 0
 * to 2 have default settings and read and write; node 3 is the {@link Probe}, node 4 the {@link
 * Child}.
 */
final class Fleet implements AutoCloseable {
  static final int WRITING_NODES = 3;
  static final int PROBE = 3;

  private static final int BLOCKING_READERS = 2;

  final Checker checker;
  final List<Network> networks = new ArrayList<>();
  final List<Peer> peers = new ArrayList<>();
  final WriteLocks locks = new WriteLocks();
  volatile boolean writing = true;

  private final SplittableRandom seeds;
  private final List<Thread> threads = new ArrayList<>();
  private final List<AsyncReader> asyncReaders = new ArrayList<>();
  private @Nullable Child child;
  private @Nullable Waits waits;
  private volatile boolean running = true;

  Fleet(Checker checker, SplittableRandom seeds) {
    this.checker = checker;
    this.seeds = seeds;
  }

  void connect(RedisTopology redis) {
    for (int id = 0; id <= Child.ID; id++) {
      networks.add(new Network(redis));
    }
    replaceChild();
    for (int id = 0; id <= PROBE; id++) {
      int node = id;
      peers.add(
          new Peer(
              node,
              networks.get(node).route(),
              keys -> checker.load(node, keys),
              (recipe, keys, loader) -> checker.derive(node, recipe, keys, loader),
              node == PROBE ? Probe::settings : defaults -> {},
              () -> checker.loads.disturbed(System.nanoTime())));
    }
    repeat("monitor", new Monitor(checker, peers));
  }

  void startCalls(int asyncReadsPerSecond) {
    List<Peer> writers = peers.subList(0, WRITING_NODES);
    var lastKey = new AtomicInteger();
    List<Handles> handles = writers.stream().map(peer -> new Handles(checker, peer)).toList();
    handles.forEach(ofNode -> repeat("handle-reader", ofNode));
    waits = new Waits(checker, writers, handles);
    for (Peer peer : writers) {
      for (int i = 0; i < BLOCKING_READERS; i++) {
        repeat("reader", new BlockingReader(checker, peer, seeds.split()));
      }
      repeat("derived-reader", new DerivedReader(checker, peer, seeds.split()));
      var async =
          new AsyncReader(checker, peer, seeds.split(), asyncReadsPerSecond / WRITING_NODES);
      asyncReaders.add(async);
      repeat("async-reader", async);
      var writer = new Writer(checker, peer, writers, locks, waits, lastKey, seeds.split());
      repeat(
          "writer",
          () -> {
            if (writing) {
              writer.run();
            } else {
              Pause.millis(10);
            }
          });
    }
    repeat("probe", new Probe(checker, peers.get(PROBE), seeds.split()));
  }

  Child child() {
    return Objects.requireNonNull(child);
  }

  /** Kills the child JVM if there is one, and starts another. */
  void replaceChild() {
    if (child != null) {
      child.close();
    }
    child = new Child(checker, networks.get(Child.ID), seeds.nextLong());
  }

  Health health(int node) {
    return node == Child.ID ? child().health() : peers.get(node).health();
  }

  /** Stops calling, and fails if a call does not end. */
  void stopCalls() {
    running = false;
    threads.forEach(Pause::untilEnded);
    Rig.eventually()
        .alias("asynchronous reads to end")
        .until(() -> asyncReaders.stream().allMatch(AsyncReader::isIdle));
    Rig.eventually().alias("waits to end").until(() -> waits == null || waits.isIdle());
  }

  @Override
  public void close() {
    running = false;
    if (child != null) {
      child.close();
    }
    peers.forEach(Peer::close);
    networks.forEach(Network::close);
  }

  private void repeat(String role, Runnable turn) {
    Runnable loop =
        () -> {
          try {
            while (running) {
              turn.run();
            }
          } catch (RuntimeException | Error e) {
            checker.findings.violation("the run", "a " + role + " failed", Findings.stackOf(e));
          }
        };
    var thread = new Thread(loop, "history-" + role);
    thread.setDaemon(true);
    threads.add(thread);
    thread.start();
  }
}
