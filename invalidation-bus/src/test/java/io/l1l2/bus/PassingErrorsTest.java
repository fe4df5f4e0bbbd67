package io.l1l2.bus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.slf4j.helpers.NOPLogger.NOP_LOGGER;

import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** An error strikes between two steps of a batcher or a heartbeat. The listener always throws. */
class PassingErrorsTest {
  private static final Reply REPLY = new Reply(new byte[] {'+'}, null);

  private final FailureLog failures = new FailureLog(NOP_LOGGER, "");
  private final GuardedListener listener = new GuardedListener(throwingListener(), failures);
  private final Keyspace keyspace = new Keyspace("test", 1);
  private final Shard shard =
      new Shard(keyspace, 0, new ShardLog(0, listener, 0, () -> {}), NodeClock.SYSTEM, "nowhere");
  private final List<CompletableFuture<List<Reply>>> sent = new ArrayList<>();
  private volatile boolean alarmsGetLost;
  private boolean sendingFails;

  private final ScheduledThreadPoolExecutor timer =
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

  @Test
  void aListenerThatThrowsChangesNoOutcome() {
    Batcher batcher = batcher(Duration.ofMinutes(1));
    Request answered = submit(batcher);
    sent.get(0).complete(List.of(REPLY));
    Request failed = submit(batcher);
    sent.get(1).completeExceptionally(new IllegalStateException("refused"));

    assertThat(answered.reply()).isCompletedWithValue(REPLY);
    assertThat(failed.reply())
        .failsWithin(Duration.ZERO)
        .withThrowableThat()
        .withMessageContaining("refused");
    assertThat(batcher.isIdle()).isTrue();
  }

  @Test
  void anErrorWhileSendingFailsOnlyThatTrip() {
    Batcher batcher = batcher(Duration.ofMinutes(1));
    sendingFails = true;
    assertThat(submit(batcher).reply()).isCompletedExceptionally();

    sendingFails = false;
    Request next = submit(batcher);
    sent.get(0).complete(List.of(REPLY));
    assertThat(next.reply()).isCompletedWithValue(REPLY);
  }

  @Test
  void anErrorWhileAnsweringStrandsNobody() {
    Batcher batcher = batcher(Duration.ofMinutes(1));
    List<Request> requests = List.of(request(), request());
    batcher.submit(requests);
    sent.get(0)
        .complete(
            new AbstractList<>() {
              @Override
              public Reply get(int index) {
                if (index > 0) {
                  throw new OutOfMemoryError("injected");
                }
                return REPLY;
              }

              @Override
              public int size() {
                return 2;
              }
            });

    batcher.recover();

    assertThat(requests.get(0).reply()).isCompletedWithValue(REPLY);
    assertThat(requests.get(1).reply()).isCompletedExceptionally();
    assertThat(batcher.isIdle()).isTrue();
  }

  @Test
  void anAlarmThatWasLostIsSetAgain() {
    Batcher batcher = batcher(Duration.ofMillis(10));
    alarmsGetLost = true;
    Request request = submit(batcher);
    alarmsGetLost = false;

    var unused = timer.scheduleWithFixedDelay(batcher::recover, 5, 5, TimeUnit.MILLISECONDS);

    assertThat(request.reply().handle((reply, failure) -> failure.getMessage()))
        .succeedsWithin(Duration.ofSeconds(30))
        .isEqualTo("No reply within 10 ms");
  }

  @Test
  void aHeartbeatWhoseReplyWasNeverAppliedBeatsAgain() {
    Batcher batcher = batcher(Duration.ofMinutes(1));
    var heartbeat = new Heartbeat(shard, batcher, listener, failures, lost -> {}, () -> {}, null);
    CompletableFuture<Void> first = heartbeat.beat();
    sent.get(0).completeExceptionally(new IllegalStateException());

    var unused = heartbeat.beat();

    assertThat(first).isCompletedExceptionally();
    assertThat(sent).hasSize(2);
  }

  @Test
  void callersWhoAskAgainWhileATripIsAnsweredShareTheNext() {
    Batcher batcher = batcher(Duration.ofMinutes(1));
    List<Request> first = List.of(request(), request(), request(), request());
    first
        .subList(0, 2)
        .forEach(
            each -> {
              var unused = each.reply().thenRun(() -> submit(batcher));
            });
    batcher.submit(first);

    sent.get(0).complete(Collections.nCopies(4, new Reply(new byte[0], null)));

    assertThat(sent).hasSize(2);
  }

  private Batcher batcher(Duration timeout) {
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

  private static Request submit(Batcher batcher) {
    Request request = request();
    batcher.submit(List.of(request));
    return request;
  }

  private static Request request() {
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
