package io.l1l2.it.promises;

import static io.l1l2.testkit.Command.script;
import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.it.Rig.TestNode;
import io.l1l2.testkit.Gate;
import io.l1l2.testkit.Interception;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** P1: a load that began before an invalidation stays out of both levels. */
class NoStaleFillTest extends Scenario {
  @ParameterizedTest
  @EnumSource
  void aLoadOvertakenByAnotherNodeIsNotKept(Write write) throws Exception {
    Member a = member();
    Member b = member();
    // 1. B reads the source.
    PausedLoad load = pauseLoad(b);
    // 2. A writes, and B learns of it.
    write.acknowledgedOn(a);
    confirm(b.node());
    // 3. B's load ends. Its caller gets the old value, and nobody else does.
    assertThat(load.resume()).isEqualTo(OLD);
    awaitRefusedFill(b);
    assertThat(a.get()).isEqualTo(NEW);
    assertThat(b.get()).isEqualTo(NEW);
  }

  @ParameterizedTest
  @EnumSource
  void aReaderDoesNotJoinALoadThatWasOvertaken(Write write) throws Exception {
    Member a = member();
    // 1. A reads the source, then writes.
    PausedLoad load = pauseLoad(a);
    write.acknowledgedOn(a);
    // 2. A second reader gets the new value while the first load is still paused.
    assertThat(a.get()).isEqualTo(NEW);
    // 3. The first load ends last, and replaces nothing.
    assertThat(load.resume()).isEqualTo(OLD);
    awaitRefusedFill(a);
    assertThat(a.get()).isEqualTo(NEW);
  }

  @ParameterizedTest
  @EnumSource(names = {"CLEAR", "TAG"})
  void aLeaseDoesNotCarryOverToTheNextGeneration(Write write) throws Exception {
    Member a = member();
    // 1. A reads the source. The write deletes a generation, and leaves the lease in place.
    PausedLoad load = pauseLoad(a);
    write.acknowledgedOn(a);
    // 2. Another key's load mints the next generation.
    assertThat(a.cache().get("other")).isNull();
    // 3. The first load fills.
    assertThat(load.resume()).isEqualTo(OLD);
    awaitRefusedFill(a);
    assertThat(a.cached()).isNull();
  }

  @ParameterizedTest
  @EnumSource(names = {"INVALIDATE", "CLEAR"})
  void anOvertakenRefreshIsNotKept(Write write) {
    Member a = member();
    TestNode node = node();
    var b =
        new Member(
            node,
            node.define()
                .tags(key -> List.of(TAG))
                .ttlJitter(0)
                .refreshInBackground()
                .build(rig.source));
    warm(b);
    // 1. B's value nears its ttl, and a read starts a refresh, which reads the source.
    node.advance(b.cache().policy().ttl().minusSeconds(1));
    confirm(node);
    Gate refresh = rig.closing(rig.source.pauseNextLoad(KEY));
    assertThat(b.get()).isEqualTo(OLD);
    refresh.awaitArrival();
    // 2. A writes, and B learns of it.
    write.acknowledgedOn(a);
    confirm(node);
    // 3. The refresh ends.
    refresh.open();
    awaitRefusedFill(b);
    assertThat(a.get()).isEqualTo(NEW);
    assertThat(b.get()).isEqualTo(NEW);
  }

  @ParameterizedTest
  @EnumSource(names = {"INVALIDATE", "CLEAR"})
  void aDelayedReplyFromRedisIsNotKept(Write write) throws Exception {
    Member a = member();
    Member b = member();
    warm(a);
    // 1. Redis answers B with the old value, and the reply is delayed.
    Interception reply = b.proxy().holdReply(script("read"));
    Future<String> read = rig.inBackground(b::get);
    reply.awaitHeld();
    // 2. A writes, and B learns of it.
    write.acknowledgedOn(a);
    confirm(b.node());
    // 3. The reply arrives.
    reply.release();
    assertThat(read.get()).isEqualTo(OLD);
    assertThat(b.get()).isEqualTo(NEW);
  }

  @Test
  void aCrowdOfInvalidationsTakesFewCommandsAndStillRevokesALease() throws Exception {
    Member writer = member();
    Member loader = member();
    List<String> crowd = new ArrayList<>(keys(200));
    crowd.forEach(key -> writer.cache().put(key, OLD));
    crowd.add(100, KEY);
    deafen(loader.node());
    holdHeartbeat(writer.node());
    PausedLoad load = pauseLoad(loader);
    rig.redis().resetStats();

    assertThat(writer.cache().invalidateAll(crowd).isAcknowledged()).isTrue();

    assertThat(rig.redis().commandStats().values().stream().mapToLong(Long::longValue).sum())
        .isLessThan(50);
    assertThat(load.resume()).isEqualTo(OLD);
    awaitRefusedFill(loader);
    assertThat(redisKeys("e:*")).isEmpty();
  }
}
