package io.l1l2.it.writes;

import static io.l1l2.it.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.l1l2.cache.Invalidation;
import io.l1l2.cache.Read;
import io.l1l2.cache.TieredCache;
import io.l1l2.it.Rig;
import io.l1l2.it.Rig.TestNode;
import io.l1l2.testkit.Command;
import io.l1l2.testkit.Interception;
import io.l1l2.testkit.Recording;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** B hears no hints and has no heartbeat to speak of, so only a receipt can tell it of a write. */
class ReceiptTest {
  @RegisterExtension final Rig rig = new Rig();

  private TestNode b;
  private TieredCache<String, String> onA;
  private TieredCache<String, String> onB;

  @BeforeEach
  void cacheTheOldValueOnB() {
    onA = rig.node().cache();
    onA.put("k", "old");
    b = rig.node(node -> node.heartbeat(Duration.ofMinutes(1)));
    b.proxy().dropMessages();
    onB = b.define().localTtl(Duration.ofMinutes(5)).build(rig.source);
    b.caches().catchUp(receipt(onA.invalidateAll(List.of("x", "y"))));
    assertThat(onB.get("k")).isEqualTo("old");
    rig.source.set("k", "new");
  }

  @ParameterizedTest
  @ValueSource(strings = {"invalidate", "invalidateAll", "put", "writeThrough", "clear"})
  void eachWriteIsReadAfterItsReceipt(String write) {
    String receipt =
        receipt(
            switch (write) {
              case "invalidate" -> onA.invalidate("k");
              case "invalidateAll" -> onA.invalidateAll(List.of("j", "k"));
              case "put" -> onA.put("k", "new");
              case "writeThrough" -> onA.writeThrough("k", () -> "new").invalidation();
              default -> onA.clear();
            });
    assertThat(receipt).matches("[a-z0-9.-]{1,64}");
    b.caches().catchUp(receipt);
    assertThat(onB.get("k")).isEqualTo("new");

    try (Recording traffic = b.proxy().record()) {
      b.caches().catchUp(receipt);
      assertThat(traffic.count(Command.script("sync"))).isZero();
    }
  }

  @Test
  void aSyncThatWasSentBeforeTheWriteDoesNotCount() throws Exception {
    Interception earlier = rig.closing(b.proxy().holdReply(Command.script("sync")));
    String unrelated = receipt(onA.invalidate("other"));
    var unused = rig.inBackground(() -> catchUpAndRead(unrelated));
    earlier.awaitHeld();
    String receipt = receipt(onA.invalidate("k"));
    var reader = new Thread(() -> b.caches().catchUp(receipt));
    reader.start();
    eventually().until(() -> reader.getState() == Thread.State.WAITING || !reader.isAlive());
    earlier.release();
    reader.join();
    assertThat(onB.get("k")).isEqualTo("new");
  }

  @Test
  void aNodeThatCannotReachRedisGoesToTheSource() {
    String receipt = receipt(onA.invalidate("k"));
    b.proxy().refuse();
    b.proxy().cut();
    assertThat(catchUpAndRead(receipt)).isEqualTo("new");
  }

  @Test
  void otherTextIsRefusedWithoutBeingQuoted() {
    String real = receipt(onA.invalidate("other"));
    for (String text :
        List.of(
            "",
            "<script>",
            real + "\r\nx",
            real.substring(0, real.length() - 1),
            real.replace("r1.", "r2."),
            real.replaceFirst("\\.\\d+\\.", ".999."),
            "r1." + "9".repeat(1_000_000))) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> b.caches().catchUp(text))
          .withMessage("The text is not a receipt from Invalidation.receipt()");
    }
  }

  @Test
  void aMadeUpReceiptEmptiesNeitherLevel() {
    b.caches().catchUp("r1.0.1-0123456789abcdef.999999999999999.0123456789abcdef");
    assertThat(onB.read("k").level()).isEqualTo(Read.Level.L1);
    assertThat(rig.node().cache().read("k").level()).isEqualTo(Read.Level.L2);
  }

  private String catchUpAndRead(String receipt) {
    b.caches().catchUp(receipt);
    return onB.get("k");
  }

  private static String receipt(Invalidation write) {
    return write.receipt().orElseThrow();
  }
}
