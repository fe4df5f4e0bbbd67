package io.l1l2.bus;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** When requests wait to share a trip. */
class SharingTest extends BatcherRig {
  /** So that a wait, once begun, outlasts the test. */
  private static final int HUGE_FLEET = 10_000_000;

  private final Batcher batcher = batcher(Duration.ofDays(1));

  @Test
  void callersWhoAskAgainWhileATripIsAnsweredShareTheNext() {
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

  @Test
  void concurrentWritesToALargeFleetWaitUntilAllHaveComeAgain() {
    overlapTwoWrites(HUGE_FLEET);

    submit(batcher);
    assertThat(sent).hasSize(2);

    submit(batcher);
    assertThat(sent).hasSize(3);
  }

  @Test
  void concurrentWritesToASmallFleetDoNotWait() {
    overlapTwoWrites(15);

    submit(batcher);

    assertThat(sent).hasSize(3);
  }

  @Test
  void aLoneWriterNeverWaits() {
    for (int trip = 0; trip < 5; trip++) {
      batcher.submit(requests(10));
      assertThat(sent).hasSize(trip + 1);
      answer(trip, 10, HUGE_FLEET);
    }
  }

  private void overlapTwoWrites(int audience) {
    submit(batcher);
    submit(batcher);
    answer(0, 1, audience);
    answer(1, 1, audience);
  }

  private void answer(int trip, int requests, int audience) {
    var moment = new Reply.Moment(new Position("", 0), "", 0, 0, audience);
    sent.get(trip).complete(Collections.nCopies(requests, new Reply(new byte[0], moment)));
  }

  private static List<Request> requests(int count) {
    return Stream.generate(BatcherRig::request).limit(count).toList();
  }
}
