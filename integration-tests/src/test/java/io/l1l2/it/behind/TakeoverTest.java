package io.l1l2.it.behind;

import static io.l1l2.it.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.it.Rig;
import io.l1l2.testkit.Gate;
import io.l1l2.writebehind.BatchWriter;
import io.l1l2.writebehind.Write;
import io.l1l2.writebehind.WriteBehindCache;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * One schedule: A takes "first" and pauses; its claim runs out; B flushes "first", then "second"; A
 * wakes and stores "first".
 */
class TakeoverTest extends Scenario {
  private final Gate paused = new Gate();
  private WriteBehindCache<String, String> a;
  private WriteBehindCache<String, String> b;

  @Test
  void aPausedWorkerThatWakesHasWhatItUndidFlushedAgain() throws Exception {
    overtake(table.behind(paused));

    paused.open();

    eventually().until(() -> a.stats().takeovers() == 1);
    flush(b);
    var deliveries = table.deliveries("k");
    assertThat(deliveries)
        .extracting(Write::value)
        .containsExactly("first", "second", "first", "second");
    assertThat(deliveries.subList(2, 4)).isEqualTo(deliveries.subList(0, 2));
    assertThat(rig.redis().number("EXISTS", redisKey("contested"))).isZero();
  }

  @Test
  void aWorkerThatWakesAndDiesIsHiddenFromReadsAndRepairedLater() throws Exception {
    var dead = new Gate();
    overtake(
        writes -> {
          table.behind(paused).write(writes);
          dead.pass();
        });

    paused.open();
    dead.awaitArrival();

    assertThat(table.rows).isEqualTo(Map.of("k", "first"));
    assertThat(b.get("k")).isEqualTo("second");
    rig.redis().call("HSET", redisKey("state"), "contestedUntil", "1");
    eventually().until(() -> "second".equals(table.rows.get("k")));
  }

  @Test
  void aRepairThatANodeCannotReadDoesNotKeepItFromTheSource() throws Exception {
    overtake(table.behind(paused));
    b.close();
    var upgraded =
        rig.closing(
            WriteBehindCache.builder(
                    rig.node().caches().define(Rig.CACHE, String.class, Long.class))
                .drainTimeout(Duration.ZERO)
                .build(key -> 2L, writes -> {}));
    assertThat(upgraded.get("k")).isEqualTo(2);

    rig.redis().call("HSET", redisKey("state"), "contestedUntil", "1");
    eventually().until(() -> upgraded.stats().depth() == 1);

    upgraded.invalidate("k");
    assertThat(upgraded.get("k")).isEqualTo(2);
  }

  @Test
  void aSlowWorkerKeepsItsClaim() throws Exception {
    var node = rig.node();
    a =
        rig.closing(
            settings(node)
                .takeoverAfter(Duration.ofSeconds(2))
                .build(table.rows::get, table.behind(paused)));
    a.write("k", "first");
    paused.awaitArrival();
    long expiry = expiry();

    eventually().until(() -> expiry() > expiry);
  }

  private long expiry() {
    return Long.parseLong(rig.redis().text("HGET", redisKey("state"), "expiry"));
  }

  private void overtake(BatchWriter<String, String> writerOfA) throws InterruptedException {
    a =
        rig.closing(
            settings(rig.node())
                .takeoverAfter(Duration.ofMillis(500))
                .writerTimeout(Duration.ofMillis(1))
                .build(table.rows::get, writerOfA));
    a.write("k", "first");
    paused.awaitArrival();
    b = working(settings(rig.node()));
    flush(b);
    b.write("k", "second");
    flush(b);
    assertThat(table.rows).isEqualTo(Map.of("k", "second"));
  }
}
