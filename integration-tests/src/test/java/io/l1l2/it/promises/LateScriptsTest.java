package io.l1l2.it.promises;

import static io.l1l2.it.Rig.eventually;
import static io.l1l2.testkit.Command.script;
import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.testkit.Command;
import io.l1l2.testkit.Interception;
import io.l1l2.testkit.Recording;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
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

  @Test
  void aRepeatedPutDoesNotUndoALaterOne() {
    Member a = member();
    // 1. A puts the old value, then the new one.
    Recording sent = a.proxy().record();
    a.cache().put(KEY, OLD);
    sent.close();
    Write.PUT.acknowledgedOn(a);
    // 2. Both scripts of the first put run again.
    runAgain(sent, "invalidate");
    runAgain(sent, "fill");
    assertThat(member().cached()).isNull();
  }

  @ParameterizedTest
  @ValueSource(strings = {"invalidate", "fill"})
  void aPutSurvivesEitherOfItsScriptsRunningTwice(String name) {
    Member a = member();
    Member b = member();
    warm(a, b);
    Interception twice = a.proxy().runTwice(script(name));
    Write.PUT.acknowledgedOn(a);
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
    Interception put = a.proxy().holdRequest(script("invalidate"));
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
}
