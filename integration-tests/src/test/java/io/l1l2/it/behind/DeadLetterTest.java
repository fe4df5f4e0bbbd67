package io.l1l2.it.behind;

import static io.l1l2.it.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.writebehind.DeadLetter;
import io.l1l2.writebehind.WriteBehindCache;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** Writes that the source refuses. */
class DeadLetterTest extends Scenario {
  @Test
  void aBadWriteHoldsUpNoOtherAndCanBeReplayed() throws Exception {
    table.refuses = write -> write.key().equals("bad");
    var node = rig.node();
    var cache = resting(node, settings(node).retries(3, SOON), table);
    cache.write("bad", "v");
    cache.writeAll(values("k", 200));

    assertThat(cache.flush(PATIENCE)).isFalse();

    assertThat(table.rows).isEqualTo(values("k", 200));
    assertThat(cache.stats().deadLetters()).isOne();
    assertThat(cache.get("bad")).isEqualTo("v");
    var letter = cache.deadLetters(10).get(0);
    assertThat(letter.attempts()).isEqualTo(3);
    assertThat(letter.error()).isEqualTo("java.sql.SQLException: refused by the table");
    table.refuses = write -> false;
    assertThat(cache.replay(letter)).isTrue();
    flush(cache);
    assertThat(table.rows).containsEntry("bad", "v");
    assertThat(table.deliveries("bad")).containsOnly(letter.write());
    assertThat(cache.deadLetters(10)).isEmpty();
  }

  @Test
  void manyBadWritesHoldUpNoOther() {
    table.refuses = write -> write.key().startsWith("bad");
    var cache = working(settings(rig.node()).retries(1, SOON));
    var mixed = values("bad", 20);
    mixed.putAll(values("k", 20));

    cache.writeAll(mixed);

    eventually().until(() -> cache.deadLetters(100).size() == 20 && table.rows.size() == 20);
    assertThat(table.rows).isEqualTo(values("k", 20));
  }

  @Test
  void delaysDouble() throws Exception {
    var times = new CopyOnWriteArrayList<Long>();
    table.refuses = write -> times.add(System.nanoTime());
    var cache = working(settings(rig.node()).retries(4, Duration.ofMillis(50)));
    cache.write("k", "v");

    assertThat(cache.flush(PATIENCE)).isFalse();

    assertThat(times).hasSize(4);
    for (int i = 0; i < 3; i++) {
      assertThat(Duration.ofNanos(times.get(i + 1) - times.get(i)))
          .isGreaterThan(Duration.ofMillis((50L << i) - 5));
    }
  }

  @Test
  void anOutageDoesNotCostEachWriteACallAndAnAttempt() throws Exception {
    table.refuses = write -> true;
    var node = rig.node();
    var report = node.proxy().holdRequest(action("settle"));
    var cache = resting(node, settings(node).retries(2, SOON), table);
    cache.writeAll(values("k", 500));
    var flushed = rig.inBackground(() -> cache.flush(PATIENCE));

    report.awaitHeld();
    assertThat(table.batches).hasSizeLessThan(15);
    table.refuses = write -> false;
    report.release();

    assertThat(flushed.get()).isTrue();
    assertThat(table.rows).isEqualTo(values("k", 500));
  }

  @Test
  void anOldDeadLetterCannotUndoALaterWrite() throws Exception {
    var cache = working(settings(rig.node()).retries(1, SOON));
    var letter = deadLetter(cache);

    cache.write("k", "good");

    assertThat(cache.replay(letter)).isFalse();
    assertThat(cache.discard(letter)).isFalse();
    flush(cache);
    assertThat(table.rows).isEqualTo(Map.of("k", "good"));
  }

  @Test
  void aDiscardedWriteGivesWayToTheSource() throws Exception {
    table.rows.put("k", "stored");
    var cache = working(settings(rig.node()).retries(1, SOON));
    var letter = deadLetter(cache);
    assertThat(cache.get("k")).isEqualTo("bad");

    assertThat(cache.discard(letter)).isTrue();

    assertThat(cache.get("k")).isEqualTo("stored");
    flush(cache);
  }

  private DeadLetter<String, String> deadLetter(WriteBehindCache<String, String> cache)
      throws InterruptedException {
    table.refuses = write -> "bad".equals(write.value());
    cache.write("k", "bad");
    assertThat(cache.flush(PATIENCE)).isFalse();
    return cache.deadLetters(1).get(0);
  }
}
