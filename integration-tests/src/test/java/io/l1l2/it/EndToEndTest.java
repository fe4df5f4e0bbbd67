package io.l1l2.it;

import static io.l1l2.it.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.cache.Read;
import io.l1l2.cache.TieredCache;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class EndToEndTest {
  @RegisterExtension final Rig rig = new Rig();

  @Test
  void aValueIsLoadedOnceAndServedFromEachLevel() {
    TieredCache<String, String> a = rig.node().cache();
    TieredCache<String, String> b = rig.node().cache();
    rig.source.set("k", "v");

    assertThat(a.read("k").level()).isEqualTo(Read.Level.SOURCE);
    assertThat(b.read("k").level()).isEqualTo(Read.Level.L2);
    assertThat(b.read("k").level()).isEqualTo(Read.Level.L1);
    assertThat(b.getAll(List.of("k", "absent"))).isEqualTo(Map.of("k", "v"));
    assertThat(rig.source.loads("k")).isEqualTo(1);
  }

  @Test
  void everyKindOfWriteReachesTheOtherNode() {
    Rig.TestNode node = rig.node();
    TieredCache<String, String> a = node.define().tags(key -> List.of("t")).build(rig.source);
    TieredCache<String, String> b = rig.node().define().tags(key -> List.of("t")).build(rig.source);
    List<Runnable> writes =
        List.of(
            () -> a.invalidate("k"),
            a::clear,
            () -> node.caches().invalidateTag("t"),
            () -> a.put("k", "3"),
            () -> a.writeThrough("k", () -> "4"));
    assertThat(b.get("k")).isNull();

    for (int i = 0; i < writes.size(); i++) {
      String value = Integer.toString(i);
      rig.source.set("k", value);
      writes.get(i).run();
      assertThat(a.get("k")).isEqualTo(value);
      eventually().until(() -> value.equals(b.get("k")));
    }
    assertThat(node.caches().stats().redisFailures()).isZero();
    assertThat(rig.source.loads()).isEqualTo(4);
  }

  @Test
  void readsWorkBeforeRedisStartsAndWritesAreReplayed() {
    rig.redis().kill();
    Rig.TestNode node = rig.node();
    TieredCache<String, String> cache = node.cache();
    rig.source.set("k", "v");

    assertThat(cache.async().get("k").join()).isEqualTo("v");
    assertThat(cache.invalidate("k").isAcknowledged()).isFalse();
    rig.redis().restart();
    eventually().until(() -> node.caches().stats().queuedInvalidations() == 0);
    assertThat(node.caches().stats().shardsDown()).isZero();
  }
}
