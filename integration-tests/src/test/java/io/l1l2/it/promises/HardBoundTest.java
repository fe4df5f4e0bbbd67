package io.l1l2.it.promises;

import static io.l1l2.it.Rig.eventually;
import static io.l1l2.testkit.Command.script;
import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.cache.TieredCache;
import io.l1l2.testkit.ChildJvm;
import io.l1l2.testkit.FaultProxy;
import io.l1l2.testkit.Interception;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** P3: no read that starts more than {@code localTtl} after an acknowledgement is stale. */
class HardBoundTest extends Scenario {
  @Test
  void withEveryMessageLostAndAHeartbeatThatArrivesLate() {
    Member a = member();
    Member b = member();
    warm(a, b);
    // 1. Redis answers B's heartbeat, and the reply is delayed.
    HeldHeartbeat heartbeat = deafen(b.node());
    // 2. A invalidates, and localTtl passes.
    Write.INVALIDATE.acknowledgedOn(a);
    assertThat(b.get()).isEqualTo(OLD);
    b.node().advance(PAST_LOCAL_TTL);
    // 3. The reply arrives. It confirms B as of its sending, not its arrival.
    heartbeat.step();
    assertThat(b.get()).isEqualTo(NEW);
  }

  @Test
  void withAValueThatArrivesLate() throws Exception {
    Member a = member();
    Member b = member();
    warm(a);
    deafen(b.node());
    // 1. Redis answers B's read, and the reply is delayed.
    Interception reply = b.proxy().holdReply(script("read"));
    Future<String> read = rig.inBackground(b::get);
    reply.awaitHeld();
    // 2. A invalidates, and localTtl passes.
    Write.INVALIDATE.acknowledgedOn(a);
    b.node().advance(PAST_LOCAL_TTL);
    // 3. The reply arrives, with its trust already used up.
    reply.release();
    read.get();
    assertThat(b.get()).isEqualTo(NEW);
  }

  @ParameterizedTest
  @ValueSource(strings = {"half-open", "partition"})
  void onASilentConnection(String fault) {
    Member a = member();
    Member b = member(ownClient(IMPATIENT));
    warm(a, b);
    if (fault.equals("half-open")) {
      b.proxy().halfOpen();
    } else {
      b.proxy().blackHole();
    }
    Write.INVALIDATE.acknowledgedOn(a);
    b.node().advance(PAST_LOCAL_TTL);
    assertThat(b.get()).isEqualTo(NEW);
    b.proxy().heal();
    confirm(b.node());
    assertThat(b.get()).as("after recovering unaided").isEqualTo(NEW);
  }

  @Test
  void inAProcessThatWasStoppedAndResumed(@TempDir Path directory) throws IOException {
    Path source = Files.writeString(directory.resolve("source"), OLD);
    Member a = member();
    FaultProxy proxy = rig.closing(FaultProxy.to(rig.redis().port()));
    ChildJvm b = rig.closing(ChildNode.start(proxy.uri(), source, Duration.ofMillis(200)));
    eventually().until(() -> b.ask(KEY).equals("L1 " + OLD));
    // 1. B is stopped, and will hear nothing when it wakes.
    b.pause();
    proxy.blackHole();
    // 2. A invalidates, and localTtl passes.
    Files.writeString(source, NEW);
    Write.INVALIDATE.acknowledgedOn(a);
    letPass(ChildNode.LOCAL_TTL);
    // 3. A read is the first thing that B does.
    b.send(KEY);
    b.resume();
    assertThat(b.receive()).endsWith(" " + NEW);
  }

  @Test
  void aReaderDoesNotTakeTheAnswerOfAnUnconfirmedFlight() throws Exception {
    Member a = member();
    Member b = member();
    // 1. B reads the source, and hears nothing more.
    PausedLoad load = pauseLoad(b);
    deafen(b.node());
    // 2. A invalidates, and localTtl passes.
    Write.INVALIDATE.acknowledgedOn(a);
    b.node().advance(PAST_LOCAL_TTL);
    // 3. A second reader finds the flight.
    CompletableFuture<String> second = b.cache().async().get(KEY);
    // 4. The flight ends.
    assertThat(load.resume()).isEqualTo(OLD);
    assertThat(second.get()).isEqualTo(NEW);
  }

  @Test
  void aValueLoadedWithoutRedisIsNeverRenewed() {
    Member b = member();
    refuseScripts();
    assertThat(b.get()).isEqualTo(OLD);
    acceptScripts();
    confirm(b.node());
    rig.source.set(KEY, NEW);
    b.node().advance(PAST_LOCAL_TTL);
    confirm(b.node());
    assertThat(b.get()).isEqualTo(NEW);
  }

  @Test
  void l1NeverOutlivesL2() {
    Duration ttl = Duration.ofSeconds(2);
    TieredCache<String, String> a =
        rig.node().define().ttl(ttl).refreshAhead(false).build(rig.source);
    TieredCache<String, String> b =
        rig.node().define().ttl(ttl).refreshAhead(false).build(rig.source);
    assertThat(a.get(KEY)).isEqualTo(OLD);
    letPass(ttl.dividedBy(2));
    assertThat(b.get(KEY)).isEqualTo(OLD);
    rig.source.set(KEY, NEW);
    eventually().until(() -> redisKeys("e:*").isEmpty());
    assertThat(b.get(KEY)).isEqualTo(NEW);
  }
}
