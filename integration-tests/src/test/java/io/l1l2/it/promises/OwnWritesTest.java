package io.l1l2.it.promises;

import static io.l1l2.it.Rig.eventually;
import static io.l1l2.testkit.Command.script;
import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.cache.Invalidation;
import io.l1l2.cache.Read;
import io.l1l2.testkit.Interception;
import java.time.Duration;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** P2: once a write has returned, its node never serves the older value. */
class OwnWritesTest extends Scenario {
  @ParameterizedTest
  @EnumSource
  void aReadDuringTheWriteDoesNotOutlastIt(Write write) throws Exception {
    Member a = member();
    warm(member());
    deafen(a.node());
    // 1. A's write is on its way.
    Interception request = a.proxy().holdRequest(write.request());
    Future<Invalidation> written = rig.inBackground(() -> write.on(a));
    request.awaitHeld();
    // 2. A read on A brings the old value from Redis into L1.
    assertThat(a.get()).isEqualTo(OLD);
    // 3. The write returns.
    request.release();
    assertThat(written.get().isAcknowledged()).isTrue();
    assertThat(a.get()).isEqualTo(NEW);
  }

  @ParameterizedTest
  @EnumSource(names = {"INVALIDATE", "CLEAR"})
  void aWriteThatTimedOutHidesWhatRedisStillHas(Write write) throws Exception {
    Member a = member(IMPATIENT);
    warm(member());
    // 1. Neither A's write nor its replay reaches Redis.
    Interception request = a.proxy().holdRequest(script("invalidate"));
    Interception replay = a.proxy().holdRequest(script("invalidate"));
    Future<Invalidation> written = rig.inBackground(() -> write.on(a));
    request.awaitHeld();
    // 2. A read on A brings the old value from Redis into L1.
    a.get();
    // 3. The write times out.
    assertThat(written.get().isAcknowledged()).isFalse();
    assertThat(a.get()).isEqualTo(NEW);
    request.release();
    replay.release();
  }

  @Test
  void writesAreSeenWithRedisDown() {
    Member a = member(ownClient(IMPATIENT));
    rig.redis().kill();
    for (Write write : Write.values()) {
      a.cache().put(KEY, OLD);
      assertThat(a.get()).isEqualTo(OLD);
      assertThat(write.on(a).isAcknowledged()).isFalse();
      assertThat(a.get()).as("after %s", write).isEqualTo(NEW);
    }
    rig.redis().restart();
  }

  @Test
  void aNodesOwnLateHintsUndoNothing() {
    Member a = member();
    Member b = member();
    assertThat(a.cache().get("marker")).isNull();
    HeldHeartbeat heartbeat = holdHeartbeat(a.node());
    a.proxy().delayMessages(Duration.ofMillis(20));
    a.proxy().repeatMessages(2);
    for (int i = 0; i < 100; i++) {
      a.cache().put(KEY, "put" + i);
      assertThat(a.get()).isEqualTo("put" + i);
      rig.source.set(KEY, "loaded" + i);
      a.cache().invalidate(KEY);
      assertThat(a.get()).isEqualTo("loaded" + i);
    }
    a.cache().put(KEY, NEW);
    // Hints come in order, so all of A's own have come once B's has.
    b.cache().put("marker", "seen");
    eventually().until(() -> "seen".equals(a.cache().get("marker")));
    heartbeat.twoBeats();
    Read<String> read = a.cache().read(KEY);
    assertThat(read.value()).isEqualTo(NEW);
    assertThat(read.level()).isEqualTo(Read.Level.L1);
    assertThat(rig.source.loads(KEY)).isEqualTo(100);
  }
}
