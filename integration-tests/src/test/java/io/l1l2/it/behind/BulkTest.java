package io.l1l2.it.behind;

import static io.l1l2.it.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.writebehind.Write;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Writes that share their commands in Redis. */
class BulkTest extends Scenario {
  @Test
  void aWriteCostsRedisFewerThanTwoCommandsEvenInAHugeBatch() throws Exception {
    var node = rig.node();
    var cache = resting(node, settings(node).batchSize(10_000), table);
    var values = values("k", 10_000);
    long before = commands();

    cache.writeAll(values);
    flush(cache);

    assertThat(table.rows).isEqualTo(values);
    assertThat(table.batches).hasSize(1);
    assertThat(commands() - before).isLessThan(2L * values.size());
  }

  @Test
  void oneCallReplacesTheCachedValuesOfAllItsKeys() {
    var old = values("k", 50);
    table.rows.putAll(old);
    var a = resting(rig.node());
    var b = resting(rig.node());
    assertThat(b.getAll(old.keySet())).isEqualTo(old);
    var changed = new HashMap<>(old);
    changed.replaceAll((key, value) -> "new " + value);

    a.writeAll(changed);

    assertThat(a.getAll(old.keySet())).isEqualTo(changed);
    eventually().until(() -> b.getAll(old.keySet()).equals(changed));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void eachKeyOfACallIsQueuedOnceWhateverItReplaces(boolean withNewKey) throws Exception {
    table.refuses = write -> write.value().equals("bad");
    var cache = resting(rig.node());
    failOnce("dead", 1);
    failOnce("waiting", 2);
    cache.write("queued", "first");
    var values = new HashMap<>(Map.of("dead", "good", "waiting", "good", "queued", "good"));
    if (withNewKey) {
      values.put("new", "good");
    }
    table.batches.clear();

    cache.writeAll(values);

    assertThat(rig.redis().number("XLEN", redisKey("stream"))).isEqualTo(values.size());
    assertThat(rig.redis().number("ZCARD", redisKey("ages"))).isEqualTo(values.size());
    assertThat(rig.redis().number("EXISTS", redisKey("retries"))).isZero();
    flush(cache);
    assertThat(table.rows).isEqualTo(values);
    assertThat(table.batches.stream().flatMap(List::stream).map(Write::key))
        .doesNotHaveDuplicates();
  }

  @Test
  void largeValuesAmongSmallOnesAreEachFlushedOnce() throws Exception {
    var cache = resting(rig.node());
    var values = values("k", 200);
    var random = new Random(1);
    for (int i = 0; i < 200; i += 20) {
      values.put("k" + i, new String(random.ints(400_000, '!', '~').toArray(), 0, 400_000));
    }

    for (int i = 0; i < 200; i++) {
      cache.write("k" + i, values.get("k" + i));
    }
    flush(cache);

    assertThat(table.rows.equals(values)).as("the table has the values").isTrue();
    assertThat(table.batches.stream().map(List::size)).hasSizeGreaterThan(1);
    assertThat(table.batches.stream().mapToInt(List::size).sum()).isEqualTo(200);
  }

  /** Leaves a write that has failed once, which is a dead letter if it had one attempt. */
  private void failOnce(String key, int attempts) {
    try (var cache = working(settings(rig.node()).retries(attempts, Duration.ofMinutes(1)))) {
      cache.write(key, "bad");
      eventually()
          .until(() -> rig.redis().call("ZSCORE", redisKey("retries"), subject(key)) != null);
    }
  }

  private long commands() {
    return Pattern.compile("cmdstat_\\S+?:calls=(\\d+)")
        .matcher(rig.redis().text("INFO", "commandstats"))
        .results()
        .mapToLong(line -> Long.parseLong(line.group(1)))
        .sum();
  }
}
