package io.l1l2.bus;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.AbstractList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** An error strikes between two steps of a batcher or a heartbeat. The listener always throws. */
class PassingErrorsTest extends BatcherRig {
  private static final Reply REPLY = new Reply(new byte[] {'+'}, null);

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
}
