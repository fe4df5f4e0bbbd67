package io.l1l2.it.writes;

import static io.l1l2.it.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.l1l2.cache.Invalidation;
import io.l1l2.cache.TieredCache;
import io.l1l2.it.Rig;
import io.l1l2.it.Rig.TestNode;
import io.l1l2.testkit.Command;
import io.l1l2.testkit.Interception;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Values are decimal numbers, and each is its own version. */
class SourceVersionTest {
  @RegisterExtension final Rig rig = new Rig();

  private TestNode a;
  private TieredCache<String, String> onA;
  private TieredCache<String, String> onB;

  @BeforeEach
  void startNodes() {
    a = rig.node();
    onA = versioned(a);
    onB = versioned(rig.node());
  }

  @Test
  void noPutReplacesANewerVersionAnywhereInTheRangeOfLong() {
    long[] lower = {Long.MIN_VALUE, -10, -1, 0, 9, 1L << 53, Long.MAX_VALUE - 1};
    for (long version : lower) {
      String key = "k" + version;
      String newer = Long.toString(version + 1);
      onA.put(key, Long.toString(version));
      onA.put(key, newer);
      assertThat(onB.put(key, Long.toString(version)).isAcknowledged()).isTrue();
      assertThat(List.of(onA.get(key), onB.get(key))).containsOnly(newer);
    }
    assertThat(rig.source.loads()).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"invalidate", "clear", "lower version"})
  void aNamedVersionOutlastsOtherInvalidations(String next) {
    onA.invalidate("k", 7);
    switch (next) {
      case "invalidate" -> onA.invalidate("k");
      case "clear" -> onA.clear();
      default -> onA.invalidate("k", 3);
    }
    assertOnlySevenIsCached();
  }

  @Test
  void aVersionThatALoaderFoundKeepsOlderPutsOut() {
    rig.source.set("k", "7");
    assertThat(onA.get("k")).isEqualTo("7");
    eventually().until(() -> onB.getIfPresent("k") != null);
    onB.put("k", "6");
    assertThat(onB.getIfPresent("k")).isEqualTo("7");
  }

  @Test
  void aQueuedInvalidationKeepsItsHighestVersion() {
    a.proxy().refuse();
    a.proxy().cut();
    eventually().until(() -> a.caches().stats().shardsDown() > 0);
    assertThat(onA.invalidate("k", 7).isAcknowledged()).isFalse();
    onA.put("k", "5");
    onA.invalidate("k");
    assertThat(onA.getIfPresent("k")).isNull();

    a.proxy().accept();
    eventually().until(() -> a.caches().stats().queuedInvalidations() == 0);
    assertOnlySevenIsCached();
  }

  @Test
  void aNodeThatLacksTheCacheCanNameAVersion() {
    rig.node().caches().invalidate(List.of(onA.target("k").atVersion(7)));
    assertOnlySevenIsCached();
  }

  @Test
  void anOlderPutIsIgnoredAlsoWhenRedisIsOutOfMemory() {
    onA.put("k", "7");
    rig.redis().call("CONFIG", "SET", "maxmemory-policy", "noeviction", "maxmemory", "1");

    assertThat(onB.put("k", "5").isAcknowledged()).isTrue();

    assertThat(onB.getIfPresent("k")).isEqualTo("7");
  }

  @Test
  void readsKeepAFloorFromEvictionAsTheyKeepItsValue() {
    rig.redis()
        .call(
            "CONFIG",
            "SET",
            "maxmemory-policy",
            "volatile-lfu",
            "lfu-log-factor",
            "0",
            "lfu-decay-time",
            "0");
    onA.put("k", "7");
    TieredCache<String, String> reader =
        rig.node().define().sourceVersion(Long::parseLong).localMaximumSize(0).build();
    String claims = rig.redis().strings("KEYS", "*:c:*").get(0);

    for (int read = 0; read < 5; read++) {
      long uses = rig.redis().number("OBJECT", "FREQ", claims);
      assertThat(reader.getIfPresent("k")).isEqualTo("7");
      assertThat(rig.redis().number("OBJECT", "FREQ", claims)).isGreaterThan(uses);
    }
    assertThat(rig.redis().commandStats()).containsKey("mget");
  }

  @Test
  void aPutWhoseFillIsOvertakenStoresNothing() throws Exception {
    // A put needs a fill only after another write has come between its start and its script.
    Interception put = rig.closing(a.proxy().holdRequest(Command.script("put")));
    Interception fill = rig.closing(a.proxy().holdRequest(Command.script("fill")));
    Future<Invalidation> older = rig.inBackground(() -> onA.put("k", "6"));
    put.awaitHeld();
    onB.invalidate("k");
    put.release();
    fill.awaitHeld();
    onB.put("k", "7");
    fill.release();
    older.get();
    assertThat(onA.get("k")).isEqualTo("7");
  }

  @Test
  void aCacheWithoutVersionsRefusesOne() {
    TieredCache<String, String> plain = a.caches().define("p", String.class, String.class).build();
    assertThatIllegalStateException()
        .isThrownBy(() -> plain.invalidate("k", 1))
        .withMessageContaining("sourceVersion");
  }

  /** Offers version 6 by each way in, on a node that knows nothing of the invalidation. */
  private void assertOnlySevenIsCached() {
    TieredCache<String, String> cold = versioned(rig.node());
    cold.put("k", "6");
    assertThat(cold.getIfPresent("k")).isNull();
    cold.writeThrough("k", () -> "6");
    assertThat(cold.getIfPresent("k")).isNull();
    assertThat(cold.get("k", key -> "6")).isEqualTo("6");
    assertThat(cold.getIfPresent("k")).isNull();
    cold.put("k", "7");
    assertThat(cold.getIfPresent("k")).isEqualTo("7");
  }

  private TieredCache<String, String> versioned(TestNode node) {
    return node.define().sourceVersion(Long::parseLong).build(rig.source);
  }
}
