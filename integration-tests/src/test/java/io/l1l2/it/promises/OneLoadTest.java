package io.l1l2.it.promises;

import static io.l1l2.it.Rig.eventually;
import static io.l1l2.testkit.Command.script;
import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.cache.CacheDefinition;
import io.l1l2.cache.TieredCache;
import io.l1l2.it.Rig;
import io.l1l2.it.Rig.TestNode;
import io.l1l2.testkit.ChildJvm;
import io.l1l2.testkit.Recording;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** P5: one load per key between changes, across all nodes. */
class OneLoadTest extends Scenario {
  private static final Duration NO_LIMIT = Duration.ofMinutes(5);

  @Test
  void fourNodesWith32ThreadsEachLoadAColdKeyOnce() throws Exception {
    List<Member> members =
        Stream.generate(() -> member(ownClient(builder -> {}))).limit(4).toList();
    List<String> keys = keys(50);
    for (int round = 1; round <= 2; round++) {
      String value = "round" + round;
      keys.forEach(key -> rig.source.set(key, value));
      var together = new CyclicBarrier(4 * 32);
      List<Future<List<String>>> reads = new ArrayList<>();
      for (int thread = 0; thread < together.getParties(); thread++) {
        TieredCache<String, String> cache = members.get(thread % 4).cache();
        reads.add(
            rig.inBackground(
                () -> {
                  List<String> values = new ArrayList<>();
                  for (String key : keys) {
                    together.await();
                    values.add(cache.get(key));
                  }
                  return values;
                }));
      }
      for (Future<List<String>> read : reads) {
        assertThat(read.get()).containsOnly(value);
      }
      assertThat(keys.stream().map(rig.source::loads)).containsOnly(round);
      members.get(0).cache().invalidateAll(keys);
      members.forEach(member -> confirm(member.node()));
    }
  }

  @Test
  void aWaiterGetsTheValueEvenIfNoMessageWakesIt() throws Exception {
    Member a = member();
    TestNode b = node();
    b.proxy().dropMessages();
    PausedLoad load = pauseLoad(a);
    Future<String> waiter = waitOn(b.define().tags(key -> List.of(TAG)));
    load.resume();
    assertThat(waiter.get(30, TimeUnit.SECONDS)).isEqualTo(OLD);
    assertThat(rig.source.loads()).isOne();
  }

  @Test
  void aWaiterTakesOverTheLeaseOfAKilledProcess(@TempDir Path directory) throws Exception {
    TestNode b = node();
    ChildJvm holder =
        rig.closing(
            ChildNode.start(rig.redis().uri(), directory.resolve("none"), Rig.PATIENT_TIMEOUT));
    assertThat(holder.ask(KEY)).isEqualTo("loading");
    Future<String> waiter = waitOn(b.define());
    holder.kill();
    assertThat(waiter.get(30, TimeUnit.SECONDS)).isEqualTo(OLD);
    awaitStored(KEY);
    assertThat(rig.source.loads()).isOne();
  }

  @Test
  void afterTheWaitLimitAWaiterLoadsWithoutFilling() throws Exception {
    Duration limit = Duration.ofMillis(300);
    Member a = member();
    TestNode node = node();
    TieredCache<String, String> b =
        node.define().tags(key -> List.of(TAG)).waitLimit(limit).build(rig.source);
    Recording sent = node.proxy().record();
    PausedLoad load = pauseLoad(a);

    long start = System.nanoTime();
    assertThat(b.get(KEY)).isEqualTo(OLD);
    assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(limit);
    assertThat(rig.source.loads()).isEqualTo(2);

    load.resume();
    awaitStored(KEY);
    assertThat(sent.count(script("fill"))).isZero();
    assertThat(a.cache().stats().refusedFills()).isZero();
  }

  @Test
  void withoutRedisANodeStillLoadsOnce() throws Exception {
    rig.redis().kill();
    Member a = member(ownClient(IMPATIENT));
    PausedLoad load = pauseLoad(a);
    List<CompletableFuture<String>> others =
        Stream.generate(() -> a.cache().async().get(KEY)).limit(32).toList();
    load.resume();
    assertThat(others.stream().map(CompletableFuture::join)).containsOnly(OLD);
    assertThat(rig.source.loads()).isOne();
  }

  private Future<String> waitOn(CacheDefinition<String, String> definition) {
    TieredCache<String, String> cache = definition.waitLimit(NO_LIMIT).build(rig.source);
    Future<String> read = rig.inBackground(() -> cache.get(KEY));
    eventually().until(() -> cache.stats().leaseWaits() == 1);
    return read;
  }
}
