package io.l1l2.it.promises;

import static io.l1l2.it.Rig.eventually;
import static io.l1l2.testkit.Command.script;
import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.cache.Invalidation;
import io.l1l2.cache.Read;
import io.l1l2.testkit.Command;
import io.l1l2.testkit.Interception;
import io.l1l2.testkit.Recording;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A script that runs late or twice, as after a timeout or a resend, never brings a value back. */
class LateScriptsTest extends Scenario {
  @Test
  void aLateFillCannotUseTheNextLoadsLease() throws Exception {
    Member a = member();
    Member b = member();
    // 1. A loads, and its fill is delayed.
    Interception fill = a.proxy().holdRequest(script("fill"));
    assertThat(a.get()).isEqualTo(OLD);
    fill.awaitHeld();
    // 2. B invalidates, and takes a new lease.
    Write.INVALIDATE.acknowledgedOn(b);
    PausedLoad load = pauseLoad(b);
    // 3. A's fill runs.
    fill.release();
    awaitRefusedFill(a);
    assertThat(isStored(KEY)).isFalse();
    // 4. B's lease is unharmed.
    assertThat(load.resume()).isEqualTo(NEW);
    awaitStored(KEY);
    assertThat(member().cached()).isEqualTo(NEW);
  }

  @ParameterizedTest
  @EnumSource(names = {"INVALIDATE", "CLEAR"})
  void aRepeatedReadRevivesNeitherLeaseNorGeneration(Write write) throws Exception {
    Member a = member();
    Member b = member();
    // 1. A's read mints the generations and a lease.
    Recording sent = a.proxy().record();
    PausedLoad load = pauseLoad(a);
    // 2. B's write takes one of them away.
    write.acknowledgedOn(b);
    // 3. The same read runs again, and mints what is missing.
    runAgain(sent, "read");
    // 4. A fills under its first lease.
    assertThat(load.resume()).isEqualTo(OLD);
    awaitRefusedFill(a);
    assertThat(b.cached()).isNull();
  }

  @ParameterizedTest
  @EnumSource(names = {"INVALIDATE", "CLEAR"})
  void aLateRenewalRevivesNoLease(Write write) throws Exception {
    Member a = member(builder -> builder.leaseTime(Duration.ofSeconds(1)));
    Member b = member();
    // 1. A renews the lease of its slow load, and the renewal is delayed.
    Interception renewal = a.proxy().holdRequest(script("lease"));
    PausedLoad load = pauseLoad(a);
    renewal.awaitHeld();
    // 2. B writes.
    write.acknowledgedOn(b);
    // 3. The renewal runs, then the fill.
    renewal.release();
    renewal.awaitReply();
    assertThat(load.resume()).isEqualTo(OLD);
    awaitRefusedFill(a);
    assertThat(b.cached()).isNull();
  }

  @ParameterizedTest
  @EnumSource
  void aRepeatedPutDoesNotUndoALaterWrite(Write write) {
    Member a = member();
    // 1. A puts the old value, and then writes again.
    Recording sent = a.proxy().record();
    a.cache().put(KEY, OLD);
    sent.close();
    write.acknowledgedOn(a);
    // 2. The first put runs again.
    runAgain(sent, "put");
    assertThat(member().cached()).isNull();
  }

  @ParameterizedTest(name = "{0}, then {1} other records")
  @CsvSource({"INVALIDATE, 0", "INVALIDATE, 100", "PUT, 0", "CLEAR, 0", "TAG, 0"})
  void aPutWhoseCallerIsGoneDoesNotUndoALaterWrite(Write write, int otherRecords) {
    Member a = member(IMPATIENT);
    Member b = member();
    // 1. A's put times out, and its replay is delayed too.
    Interception put = a.proxy().holdRequest(script("put"));
    rig.closing(a.proxy().holdRequest(script("invalidate")));
    assertThat(a.cache().put(KEY, OLD).isAcknowledged()).isFalse();
    // 2. B writes.
    write.acknowledgedOn(b);
    keys(otherRecords).forEach(b.cache()::invalidate);
    // 3. The put runs for the first time.
    put.release();
    put.awaitReply();
    assertThat(member().cached()).isNull();
  }

  @Test
  void aPutThatIsRepeatedInAnotherHistoryStoresNothing() {
    Member b = member();
    deafen(b.node());
    Member a = member();
    Recording sent = a.proxy().record();
    // 1. Redis loses A's put, and the write before it that the put counts from.
    loseWritesOf(
        () -> {
          keys(3).forEach(a.cache()::invalidate);
          a.cache().put(KEY, OLD);
          a.node().caches().close();
        });
    // 2. B's invalidation gets one of those sequence numbers.
    Write.INVALIDATE.acknowledgedOn(b);
    keys(2).forEach(b.cache()::invalidate);
    runAgain(sent, "put");
    assertThat(member().cached()).isNull();
  }

  @Test
  void aPutTakesOneRoundTripUnlessItsOwnKeyChangedMeanwhile() throws Exception {
    Member a = member();
    Member b = member();
    HeldHeartbeat heartbeat = deafen(a.node());
    Recording sent = a.proxy().record();
    b.cache().put(KEY + "0", OLD);
    a.cache().put(KEY, OLD);
    assertThat(sent.count(script("fill"))).isZero();
    assertThat(a.cache().read(KEY).level()).isEqualTo(Read.Level.L1);

    b.cache().invalidate(KEY);
    putBeforeHearing(a, heartbeat);
    assertThat(sent.count(script("fill"))).isOne();
    assertThat(a.cache().read(KEY).level()).isEqualTo(Read.Level.L1);
    assertThat(member().cached()).isEqualTo(NEW);
  }

  @Test
  void aPutWhoseReplyIsOvertakenStaysOutOfL1() throws Exception {
    Member a = member();
    Member b = member();
    Interception reply = a.proxy().holdReply(script("put"));
    Future<Invalidation> put = rig.inBackground(() -> a.cache().put(KEY, OLD));
    reply.awaitReply();
    Write.INVALIDATE.acknowledgedOn(b);
    confirm(a.node());
    reply.release();
    assertThat(put.get().isAcknowledged()).isTrue();
    assertThat(a.get()).isEqualTo(NEW);
  }

  @Test
  void putsOfOneKeyInOneRoundTripLeaveBothLevelsAlike() {
    Member a = member();
    List<Interception> busy =
        Stream.generate(() -> a.proxy().holdReply(script("put"))).limit(2).toList();
    List<CompletableFuture<Invalidation>> puts =
        Stream.of("first", "second", KEY, KEY, KEY)
            .map(key -> a.cache().async().put(key, UUID.randomUUID().toString()))
            .toList();
    busy.forEach(Interception::release);
    puts.forEach(CompletableFuture::join);
    assertThat(a.cached()).isNotNull().isEqualTo(member().cached());
  }

  @ParameterizedTest
  @ValueSource(strings = {"put", "fill"})
  void aPutSurvivesEitherOfItsScriptsRunningTwice(String name) throws Exception {
    Member a = member();
    Member b = member();
    warm(a, b);
    HeldHeartbeat heartbeat = deafen(a.node());
    if (name.equals("fill")) {
      b.cache().invalidate(KEY);
    }
    Interception twice = a.proxy().runTwice(script(name));
    putBeforeHearing(a, heartbeat);
    assertThat(twice.isHeld()).isTrue();
    confirm(b.node());
    assertThat(a.cached()).isEqualTo(NEW);
    assertThat(b.cached()).isEqualTo(NEW);
  }

  @Test
  void aPutThatTimedOutIsReplayedAsAnInvalidationOnly() {
    Member a = member(IMPATIENT);
    Member b = member();
    Recording sent = a.proxy().record();
    // 1. A's put times out, and its replay is delayed too.
    Interception put = a.proxy().holdRequest(script("put"));
    Interception replay = a.proxy().holdRequest(script("invalidate"));
    assertThat(a.cache().put(KEY, OLD).isAcknowledged()).isFalse();
    replay.awaitHeld();
    // 2. B puts a newer value.
    Write.PUT.acknowledgedOn(b);
    // 3. Both of A's requests run.
    put.release();
    put.awaitReply();
    replay.release();
    eventually().until(() -> a.queued() == 0);
    confirm(a.node());
    confirm(b.node());
    assertThat(sent.count(script("fill"))).isZero();
    assertThat(a.cached()).isNull();
    assertThat(b.cached()).isNull();
  }

  private void runAgain(Recording sent, String name) {
    Command command = sent.commands().stream().filter(script(name)).findFirst().orElseThrow();
    rig.redis().callBinary(command.bytes());
  }

  /**
   * A put that was overtaken reads the log, to learn by whom. So the node hears again once it is
   * sent.
   */
  private void putBeforeHearing(Member member, HeldHeartbeat heartbeat) throws Exception {
    Recording sent = member.proxy().record();
    Future<Invalidation> put = rig.inBackground(() -> Write.PUT.on(member));
    eventually().until(() -> sent.count(script("put")) > 0);
    heartbeat.resume();
    assertThat(put.get().isAcknowledged()).isTrue();
  }
}
