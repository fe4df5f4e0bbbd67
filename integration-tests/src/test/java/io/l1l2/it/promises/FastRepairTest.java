package io.l1l2.it.promises;

import static io.l1l2.it.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.cache.Read;
import io.l1l2.cache.TieredCache;
import io.l1l2.it.Prefix;
import io.l1l2.it.Rig.TestNode;
import io.l1l2.testkit.RedisServer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.redisson.codec.JsonJackson3Codec;
import org.redisson.config.Config;
import org.redisson.config.Protocol;
import org.redisson.config.ReadMode;

/** P4: a node learns of a change from its hint, or else from its next heartbeat. */
class FastRepairTest extends Scenario {
  @ParameterizedTest
  @EnumSource
  void eitherAHintOrOneHeartbeatIsEnough(Write write) {
    Member writer = member();
    Member hinted = member();
    Member unhinted = member();
    warm(hinted, unhinted); // The writer never reads the key.
    holdHeartbeat(hinted.node());
    HeldHeartbeat heartbeat = deafen(unhinted.node());

    write.acknowledgedOn(writer);

    eventually().until(() -> NEW.equals(hinted.get()));
    heartbeat.step(); // Redis ran this one before the write.
    assertThat(unhinted.get()).isEqualTo(OLD);
    heartbeat.step();
    assertThat(unhinted.get()).isEqualTo(NEW);
    assertThat(unhinted.node().caches().stats().hintsRepaired()).isPositive();
  }

  @Test
  void hintsResumeAfterADisconnect() {
    Member a = member();
    Member b = member(ownClient(IMPATIENT));
    warm(b);
    b.proxy().cut();
    Write.INVALIDATE.acknowledgedOn(a);
    eventually().until(() -> NEW.equals(b.get()));
    long messages = b.proxy().messageCount();
    eventually()
        .until(
            () ->
                a.cache().invalidate("other").isAcknowledged()
                    && b.proxy().messageCount() > messages);
  }

  enum Client {
    JSON_CODEC,
    NAME_MAPPER,
    RESP3,
    REPLICA_READS
  }

  @ParameterizedTest
  @EnumSource
  void theSettingsOfABorrowedClientMakeNoDifference(Client client) {
    BiConsumer<Config, String> settings = settingsOf(client);
    Member a = member(borrowing(settings, builder -> {}));
    Member b = member(borrowing(settings, builder -> {}));
    a.cache().put(KEY, OLD);
    assertThat(b.cache().read(KEY).level()).isEqualTo(Read.Level.L2);

    HeldHeartbeat heartbeat = holdHeartbeat(b.node());
    Write.PUT.acknowledgedOn(a);
    eventually().until(() -> NEW.equals(b.get()));

    b.proxy().dropMessages();
    a.cache().put(KEY, "newest");
    heartbeat.twoBeats();
    assertThat(b.get()).isEqualTo("newest");
    assertThat(b.node().caches().stats().redisFailures()).isZero();
  }

  @Test
  @Tag("soak")
  void withEveryHintLostAnotherNodeIsRightWithinHalfASecond() {
    TieredCache<String, String> a = rig.node().cache();
    TestNode node = rig.node();
    TieredCache<String, String> b = node.cache();
    node.proxy().dropMessages();
    b.get(KEY);
    List<Long> millis = new ArrayList<>();
    // Each write follows the heartbeat that repaired the last, which is the worst moment.
    for (String value : keys(40)) {
      rig.source.set(KEY, value);
      long start = System.nanoTime();
      a.invalidate(KEY);
      eventually().until(() -> value.equals(b.get(KEY)));
      millis.add((System.nanoTime() - start) / 1_000_000);
    }
    Collections.sort(millis);
    System.out.printf(
        "Repair without hints: median %d ms, worst of 40 %d ms%n", millis.get(20), millis.get(39));
    assertThat(millis.get(39)).isLessThan(500);
  }

  private BiConsumer<Config, String> settingsOf(Client client) {
    return switch (client) {
      case JSON_CODEC -> (config, uri) -> pooled(config.setCodec(new JsonJackson3Codec()), uri);
      case NAME_MAPPER -> (config, uri) -> pooled(config.setNameMapper(new Prefix()), uri);
      case RESP3 -> (config, uri) -> pooled(config.setProtocol(Protocol.RESP3), uri);
      case REPLICA_READS -> {
        // A server that receives nothing is a replica with the greatest possible lag.
        RedisServer replica = rig.closing(RedisServer.start());
        yield (config, uri) ->
            config
                .useMasterSlaveServers()
                .setMasterAddress(uri)
                .addSlaveAddress(replica.uri())
                .setReadMode(ReadMode.SLAVE)
                .setMasterConnectionMinimumIdleSize(1)
                .setSlaveConnectionMinimumIdleSize(1);
      }
    };
  }
}
