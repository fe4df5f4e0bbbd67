package io.l1l2.it.promises;

import static io.l1l2.it.Rig.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.cache.Read;
import io.l1l2.cache.TieredCache;
import io.l1l2.it.Rig.TestNode;
import io.l1l2.testkit.Command;
import io.l1l2.testkit.Interception;
import io.l1l2.testkit.RedisConnection;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A node that waits for another's load gets a small value with the message that wakes it. */
class OffersTest extends Scenario {
  @Test
  void aWaiterNeedsNoSecondRead() throws Exception {
    PausedLoad load = pauseLoad(member());
    Waiter waiter = new Waiter();
    waiter.node.proxy().holdRequest(Command.script("read"));

    long offers = offersDuring(() -> store(load));
    waiter.hearAll();

    assertThat(offers).isOne();
    assertThat(waiter.finish()).isEqualTo(OLD);
    assertThat(waiter.cache.stats().l2Hits()).isOne();
    assertThat(waiter.cache.read(KEY).level()).isEqualTo(Read.Level.L1);
    assertThat(rig.source.loads()).isOne();
  }

  @Test
  void theValueOfAnEarlierLeaseIsNotTaken() throws Exception {
    Member loader = member();
    warm(loader);
    byte[] outdated = (byte[]) rig.redis().callBinary(bytes("GET"), bytes(only("e:*")));
    Write.INVALIDATE.acknowledgedOn(loader);
    PausedLoad load = pauseLoad(loader);
    Waiter waiter = new Waiter();

    String subject = only("c:*").replaceFirst(".*}:c:", "e:");
    publish("~e::1 " + subject + "\n" + new String(outdated, ISO_8859_1));
    waiter.hearAll();
    Interception again = waiter.node.proxy().holdRequest(Command.script("read"));
    waiter.reply.release();
    eventually().until(() -> again.isHeld() || waiter.read.isDone());
    load.resume();
    again.release();

    assertThat(waiter.read.get()).isEqualTo(NEW);
  }

  @Test
  void anOfferThatARefreshHasReplacedIsNotTaken() throws Exception {
    Member loader = member();
    PausedLoad load = pauseLoad(loader);
    Waiter waiter = new Waiter();
    store(load);
    load.read().get();

    rig.source.set(KEY, NEW);
    loader.node().advance(Duration.ofSeconds(2));
    assertThat(loader.cache().maxAge(Duration.ofSeconds(1)).get(KEY)).isEqualTo(NEW);
    eventually().until(() -> rig.redis().text("GET", only("e:*")).contains(NEW));
    waiter.hearAll();

    assertThat(waiter.finish()).isEqualTo(NEW);
  }

  @Test
  void anOfferThatHasExpiredMeanwhileIsNotTaken() throws Exception {
    PausedLoad load = pauseLoad(member());
    Waiter waiter = new Waiter();
    store(load);
    waiter.hearAll();

    waiter.node.advance(Duration.ofHours(1));
    rig.redis().call("DEL", only("e:*")); // As its expiry would.
    rig.source.set(KEY, NEW);

    assertThat(waiter.finish()).isEqualTo(NEW);
  }

  @ParameterizedTest
  @EnumSource(names = {"INVALIDATE", "CLEAR", "TAG"})
  void aLoadThatWasOvertakenIsNotOffered(Write write) throws Exception {
    Member loader = member();
    PausedLoad load = pauseLoad(loader);
    Waiter waiter = new Waiter();
    write.acknowledgedOn(member());

    assertThat(
            offersDuring(
                () -> {
                  load.gate().open();
                  awaitRefusedFill(loader);
                }))
        .isZero();
    assertThat(waiter.finish()).isEqualTo(NEW);
  }

  @Test
  void aLargeValueIsNotSentToEveryNode() throws Exception {
    String large = "x".repeat(5_000);
    rig.source.set(KEY, large);
    PausedLoad load = pauseLoad(member());
    Waiter waiter = new Waiter();

    assertThat(offersDuring(() -> store(load))).isZero();
    assertThat(waiter.finish()).isEqualTo(large);
  }

  @Test
  void aValueThatNobodyAwaitsIsNotOffered() {
    Member loader = member();
    assertThat(offersDuring(() -> warm(loader))).isZero();
  }

  /** A read that Redis has told to wait. The reply is held, so that it does not poll meanwhile. */
  private final class Waiter {
    final TestNode node = node();
    final TieredCache<String, String> cache =
        node.define().tags(key -> List.of(TAG)).waitLimit(Duration.ofMinutes(5)).build(rig.source);
    final Interception reply = node.proxy().holdReply(Command.script("read"));
    final Future<String> read = rig.inBackground(() -> cache.get(KEY));

    Waiter() {
      reply.awaitReply();
    }

    /** Messages come in order, so once the node has counted a foreign one, it has had the rest. */
    void hearAll() {
      publish("foreign");
      eventually().until(() -> node.caches().stats().foreignData() > 0);
    }

    String finish() throws Exception {
      reply.release();
      eventually().until(read::isDone);
      return read.get();
    }
  }

  private void store(PausedLoad load) {
    load.gate().open();
    awaitStored(KEY);
  }

  private long offersDuring(Runnable action) {
    try (RedisConnection subscriber = rig.redis().connect()) {
      subscriber.call("SSUBSCRIBE", only("log"));
      action.run();
      publish("the end");
      return Stream.generate(() -> String.valueOf(subscriber.receive()))
          .takeWhile(message -> !message.contains("the end"))
          .filter(message -> message.contains("~e::1 "))
          .count();
    }
  }

  private void publish(String message) {
    rig.redis().callBinary(bytes("SPUBLISH"), bytes(only("log")), bytes(message));
  }

  private String only(String glob) {
    List<String> keys = redisKeys(glob);
    assertThat(keys).hasSize(1);
    return keys.get(0);
  }

  private static byte[] bytes(String text) {
    return text.getBytes(ISO_8859_1);
  }
}
