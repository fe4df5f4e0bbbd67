package io.l1l2.bus;

import static org.slf4j.helpers.NOPLogger.NOP_LOGGER;

import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;

/** A batcher whose trips the test answers, and whose listener always throws. */
abstract class BatcherRig {
  final FailureLog failures = new FailureLog(NOP_LOGGER, "");
  final GuardedListener listener = new GuardedListener(throwingListener(), failures);
  private final Keyspace keyspace = new Keyspace("test", 1);
  final Shard shard =
      new Shard(keyspace, 0, new ShardLog(0, listener, 0, () -> {}), NodeClock.SYSTEM, "nowhere");
  final List<CompletableFuture<List<Reply>>> sent = new ArrayList<>();
  volatile boolean alarmsGetLost;
  boolean sendingFails;

  final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(1) {
        @Override
        public ScheduledFuture<?> schedule(Runnable task, long delay, TimeUnit unit) {
          return super.schedule(alarmsGetLost ? () -> {} : task, delay, unit);
        }
      };

  @AfterEach
  void stop() {
    timer.shutdownNow();
  }

  Batcher batcher(Duration timeout) {
    var transport =
        new Transport() {
          @Override
          public String name() {
            return "test";
          }

          @Override
          public int tripBytes() {
            return Request.LARGE;
          }

          @Override
          public Sent send(Shard to, List<Request> requests) {
            if (sendingFails) {
              throw new OutOfMemoryError("injected");
            }
            sent.add(new CompletableFuture<>());
            return new Sent(sent.get(sent.size() - 1), null);
          }
        };
    var settings = new BusSettings(keyspace, timeout, timeout, 16, NodeClock.SYSTEM, "test");
    return new Batcher(
        RequestQueue.Kind.HEARTBEAT, shard, transport, listener, failures, timer, settings);
  }

  static Request submit(Batcher batcher) {
    Request request = request();
    batcher.submit(List.of(request));
    return request;
  }

  static Request request() {
    return new Request(0, Request.Common.NONE, List.of(), List.of());
  }

  private static BusListener throwingListener() {
    return (BusListener)
        Proxy.newProxyInstance(
            BusListener.class.getClassLoader(),
            new Class<?>[] {BusListener.class},
            (proxy, method, arguments) -> {
              throw new OutOfMemoryError("injected");
            });
  }
}
