package io.l1l2.it.writes;

import static io.l1l2.it.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.l1l2.cache.Read;
import io.l1l2.cache.TieredCache;
import io.l1l2.cache.Written;
import io.l1l2.it.Rig;
import io.l1l2.it.Rig.TestNode;
import io.l1l2.testkit.Command;
import io.l1l2.testkit.Gate;
import io.l1l2.testkit.Interception;
import io.l1l2.testkit.Recording;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Write-through against other writers, invalidations and faults, each schedule forced. */
class WriteThroughTest {
  @RegisterExtension final Rig rig = new Rig();

  private TestNode a;
  private TestNode b;
  private TieredCache<String, String> onA;
  private TieredCache<String, String> onB;

  @BeforeEach
  void cacheTheOldValue() {
    a = rig.node();
    b = rig.node();
    onA = a.define().tags(key -> List.of("tenant")).build(rig.source);
    onB = b.define().tags(key -> List.of("tenant")).build(rig.source);
    b.caches().catchUp(onA.put("k", commit("old")).receipt().orElseThrow());
    assertThat(onB.get("k")).isEqualTo("old");
  }

  @Test
  void itsResultIsCachedInBothLevels() {
    Written<String> written = onA.writeThrough("k", () -> commit("new"));
    catchUp(written);
    assertThat(written.value()).isEqualTo("new");
    assertThat(onA.read("k").level()).isEqualTo(Read.Level.L1);
    assertThat(onB.getIfPresent("k")).isEqualTo("new");
    assertThat(rig.source.loads()).isZero();
  }

  @Test
  void aWriteThatThrowsAfterItsCommitLeavesTheKeyEmptyAndCacheable() {
    var failure = new IOException("the reply to the commit was lost");
    assertThatThrownBy(
            () ->
                onA.writeThrough(
                    "k",
                    () -> {
                      assertThat(onA.get("k")).isEqualTo("old");
                      commit("new");
                      throw failure;
                    }))
        .isSameAs(failure);
    assertThat(onA.getIfPresent("k")).isNull();
    assertThat(onA.get("k")).isEqualTo("new");
    eventually().until(() -> "new".equals(onB.getIfPresent("k")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"writeThrough", "put", "invalidate", "clear", "tag", "flush"})
  void aLaterWriteBeforeItsEndKeepsItsResultOut(String later) {
    Written<String> first =
        onA.writeThrough(
            "k",
            () -> {
              commit("first");
              commit("second");
              switch (later) {
                case "writeThrough" -> onB.writeThrough("k", () -> "second");
                case "put" -> onB.put("k", "second");
                case "invalidate" -> onB.invalidate("k");
                case "clear" -> onB.clear();
                case "tag" -> b.caches().invalidateTag("tenant");
                default -> rig.redis().call("FLUSHALL");
              }
              return "first";
            });
    catchUp(first);
    assertBothRead("second");
  }

  @Test
  void theWriterThatBeganLastAndCommittedFirstDoesNotWin() throws Exception {
    Gate beforeCommit = rig.closing(new Gate());
    Future<Written<String>> slow =
        rig.inBackground(
            () ->
                onA.writeThrough(
                    "k",
                    () -> {
                      beforeCommit.pass();
                      return commit("second");
                    }));
    beforeCommit.awaitArrival();
    Written<String> fast =
        onB.writeThrough(
            "k",
            () -> {
              commit("first");
              beforeCommit.open();
              slow.get();
              return "first";
            });
    catchUp(fast);
    assertBothRead("second");
  }

  @Test
  void aLoadDuringTheWriteIsNotKept() throws Exception {
    Gate loaded = rig.closing(rig.source.pauseNextLoad("k"));
    List<Future<String>> reads = new ArrayList<>();
    catchUp(
        onA.writeThrough(
            "k",
            () -> {
              eventually().until(() -> onB.getIfPresent("k") == null);
              reads.add(rig.inBackground(() -> onB.get("k")));
              loaded.awaitArrival();
              return commit("new");
            }));
    loaded.open();
    assertThat(reads.get(0).get()).isEqualTo("old");
    assertBothRead("new");
  }

  @Test
  void aFillThatArrivesAfterTheNextWriteIsRefused() throws Exception {
    Interception fill = rig.closing(a.proxy().holdRequest(Command.script("fill")));
    Future<Written<String>> first =
        rig.inBackground(() -> onA.writeThrough("k", () -> commit("first")));
    fill.awaitHeld();
    Written<String> second = onB.writeThrough("k", () -> commit("second"));
    fill.release();
    first.get();
    catchUp(second);
    assertBothRead("second");
  }

  @Test
  void itsScriptsRunAgainLateBringNothingBack() {
    List<Command> scripts;
    try (Recording traffic = a.proxy().record()) {
      onA.writeThrough("k", () -> commit("first"));
      scripts =
          traffic.commands().stream()
              .filter(Command.script("invalidate").or(Command.script("fill")))
              .toList();
    }
    assertThat(scripts).hasSize(3);
    onB.writeThrough("k", () -> commit("second"));
    scripts.forEach(script -> rig.redis().callBinary(script.bytes()));
    catchUp(onB.writeThrough("other", () -> "value"));
    assertThat(rig.node().define().tags(key -> List.of("tenant")).build().getIfPresent("k"))
        .isNull();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void withRedisGoneTheWriteRunsAndIsReplayed(boolean goneBeforeTheMark) {
    if (goneBeforeTheMark) {
      cutOffA();
    }
    Written<String> written =
        onA.writeThrough(
            "k",
            () -> {
              cutOffA();
              assertThat(onB.get("k")).isEqualTo("old");
              return commit("new");
            });
    assertThat(written.invalidation().isAcknowledged()).isFalse();
    assertThat(onA.get("k")).isEqualTo("new");

    a.proxy().accept();
    eventually().until(() -> a.caches().stats().queuedInvalidations() == 0);
    b.advance(onB.policy().localTtl());
    assertBothRead("new");
  }

  private void cutOffA() {
    a.proxy().refuse();
    a.proxy().cut();
    eventually().until(() -> a.caches().stats().shardsDown() > 0);
  }

  private String commit(String value) {
    rig.source.set("k", value);
    return value;
  }

  private void catchUp(Written<String> write) {
    String receipt = write.invalidation().receipt().orElseThrow();
    a.caches().catchUp(receipt);
    b.caches().catchUp(receipt);
  }

  private void assertBothRead(String value) {
    assertThat(List.of(onA.get("k"), onB.get("k"))).containsOnly(value);
  }
}
