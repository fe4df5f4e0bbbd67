package io.l1l2.it.api;

import static io.l1l2.it.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import io.l1l2.cache.CacheStats;
import io.l1l2.cache.Loader;
import io.l1l2.cache.Lookup;
import io.l1l2.cache.Read;
import io.l1l2.cache.TieredCache;
import io.l1l2.it.Rig;
import io.l1l2.testkit.Gate;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(Api.class)
class ReadsAndWritesTest {
  private static final Loader<String, String> NEVER =
      key -> {
        throw new AssertionError("Loaded " + key);
      };

  @RegisterExtension final Rig rig = new Rig();
  @Parameter Api api;

  /** The cache on a new, cold node. */
  private TieredCache<String, String> node() {
    return api.of(rig.node().cache());
  }

  @Test
  void aLoaderPassedToACallReplacesTheCachesOwnAndRunsOnlyOnAMiss() {
    TieredCache<String, String> a = node();

    assertThat(a.get("k", key -> key + " from the call")).isEqualTo("k from the call");
    assertThat(a.get("k", NEVER)).isEqualTo("k from the call");
    assertThat(node().get("k", NEVER)).isEqualTo("k from the call");
    assertThat(rig.source.loads()).isZero();
  }

  @Test
  void aCacheWithoutALoaderSaysWhatToDo() {
    TieredCache<String, String> cache = api.of(rig.node().define().build());

    assertThatIllegalStateException()
        .isThrownBy(() -> cache.get("k"))
        .withMessageContainingAll("'values' has no loader", "get(key, loader)");
    assertThatIllegalStateException()
        .isThrownBy(() -> cache.getAll(List.of("k")))
        .withMessageContaining("has no loader");
    assertThat(cache.get("k", key -> "v")).isEqualTo("v");
  }

  @Test
  void getIfPresentReadsBothLevelsAndNeitherLoadsNorWaits() throws Exception {
    TieredCache<String, String> a = node();
    TieredCache<String, String> b = node();
    rig.source.set("k", "v");
    assertThat(a.getIfPresent("k")).isNull();
    assertThat(rig.redis().strings("KEYS", "*:e:*")).isEmpty();

    Gate gate = rig.source.pauseNextLoad("k");
    Future<String> load = rig.inBackground(() -> a.get("k"));
    gate.awaitArrival();
    assertThat(a.getIfPresent("k")).isNull();
    assertThat(b.getIfPresent("k")).isNull();
    gate.open();

    assertThat(load.get()).isEqualTo("v");
    assertThat(a.getIfPresent("k")).isEqualTo("v");
    Stored.awaitEntry(rig.redis(), "k");
    assertThat(b.getIfPresent("k")).isEqualTo("v");
    assertThat(b.read("k").level()).isEqualTo(Read.Level.L1);
    assertThat(rig.source.loads()).isEqualTo(1);
  }

  @Test
  void aCachedAbsenceIsNullThroughEveryReadMethodAtBothLevels() {
    List<Function<TieredCache<String, String>, String>> reads =
        List.of(
            cache -> cache.get("k"),
            cache -> cache.get("k", NEVER),
            cache -> cache.getIfPresent("k"),
            cache -> cache.read("k").value(),
            cache -> cache.lookup("k").value(),
            cache -> cache.getAll(List.of("k")).getOrDefault("k", null));
    assertThat(node().get("k")).isNull();
    Stored.awaitEntry(rig.redis(), "k");
    TieredCache<String, String> warm = node();
    for (var read : reads) {
      TieredCache<String, String> cold = node();
      assertThat(read.apply(cold)).isNull();
      assertThat(read.apply(cold)).isNull();
      assertThat(cold.stats())
          .extracting(CacheStats::l2Hits, CacheStats::l1Hits, CacheStats::misses)
          .containsExactly(1L, 1L, 0L);
    }
    assertThat(warm.lookup("k").isHit()).isTrue();
    assertThat(warm.getAll(List.of("k"))).isEmpty();
    assertThat(rig.source.loads()).isEqualTo(1);
  }

  @Test
  void putReachesBothLevelsAndNullStoresAnAbsence() {
    TieredCache<String, String> a = node();
    TieredCache<String, String> b = node();
    rig.source.set("k", "never loaded");

    assertThat(a.put("k", "").isAcknowledged()).isTrue();
    assertThat(a.read("k")).extracting(Read::value, Read::level).containsExactly("", Read.Level.L1);
    assertThat(b.get("k")).isEmpty();
    assertThat(a.put("k", null).isAcknowledged()).isTrue();

    assertThat(a.get("k")).isNull();
    eventually().until(() -> b.getIfPresent("k") == null);
    assertThat(b.get("k")).isNull();
    assertThat(rig.source.loads()).isZero();
  }

  @Test
  void invalidateAllRemovesItsKeysEverywhereAndClearRemovesOnlyItsCache() {
    Rig.TestNode node = rig.node();
    TieredCache<String, String> a = api.of(node.cache());
    TieredCache<String, String> other =
        node.caches().define("other", String.class, String.class).build(NEVER);
    TieredCache<String, String> b = node();
    List<String> keys = IntStream.range(0, 40).mapToObj(i -> "k" + i).toList();
    other.put("k0", "kept");
    keys.forEach(key -> rig.source.set(key, "old"));
    assertThat(a.getAll(keys)).isEqualTo(b.getAll(keys)).hasSize(40);
    keys.forEach(key -> rig.source.set(key, "new"));

    assertThat(a.invalidateAll(List.of()).isAcknowledged()).isTrue();
    assertThat(a.invalidateAll(keys.subList(0, 30)).isAcknowledged()).isTrue();
    assertThat(Collections.frequency(a.getAll(keys).values(), "new")).isEqualTo(30);
    eventually().until(() -> Collections.frequency(b.getAll(keys).values(), "new") == 30);

    assertThat(a.clear().isAcknowledged()).isTrue();
    assertThat(a.getAll(keys)).hasSize(40).doesNotContainValue("old");
    eventually().until(() -> !b.getAll(keys).containsValue("old"));
    assertThat(other.get("k0")).isEqualTo("kept");
  }

  @Test
  void aLookupThatMissedFillsBothLevels() {
    TieredCache<String, String> a = node();
    Lookup<String> miss = a.lookup("k");
    assertThat(miss.isHit()).isFalse();
    assertThat(miss.value()).isNull();

    miss.fill("v");
    Lookup<String> hit = a.lookup("k");
    hit.fill("ignored");
    a.lookup("absent").fill(null);

    assertThat(hit.isHit()).isTrue();
    assertThat(a.get("k")).isEqualTo("v");
    assertThat(a.lookup("absent").isHit()).isTrue();
    Stored.awaitEntry(rig.redis(), "k");
    assertThat(node().lookup("k").value()).isEqualTo("v");
    assertThat(rig.source.loads()).isZero();
  }

  @Test
  void aFillAfterAnInvalidationIsDroppedAndADroppedLookupHoldsNobodyUp() {
    TieredCache<String, String> a = node();
    TieredCache<String, String> b = node();
    Lookup<String> overtaken = a.lookup("k");
    a.invalidate("k");
    overtaken.fill("old");
    eventually().until(() -> a.stats().refusedFills() == 1);
    assertThat(a.getIfPresent("k")).isNull();
    assertThat(b.getIfPresent("k")).isNull();

    assertThat(a.lookup("k").isHit()).isFalse();
    assertThat(b.get("k", key -> "new")).isEqualTo("new");
    assertThat(b.stats().leaseWaits()).isZero();
    assertThat(a.get("k", NEVER)).isEqualTo("new");
  }

  @Test
  void aSecondFillOfOneLookupCannotMakeTheLevelsDisagree() {
    TieredCache<String, String> a = node();
    Lookup<String> miss = a.lookup("k");

    miss.fill("first");
    miss.fill("second");

    Stored.awaitEntry(rig.redis(), "k");
    assertThat(a.get("k")).isEqualTo(node().get("k")).isEqualTo("first");
  }

  @Test
  void nullArgumentsAreRefusedBeforeAnythingChanges() {
    TieredCache<String, String> cache = node();
    cache.put("k", "v");
    List<String> withNull = Arrays.asList("k", null);

    assertThat(
            List.<ThrowingCallable>of(
                () -> cache.get(null),
                () -> cache.get("k", null),
                () -> cache.getIfPresent(null),
                () -> cache.getAll(withNull),
                () -> cache.lookup(null),
                () -> cache.put(null, "v"),
                () -> cache.invalidate(null),
                () -> cache.invalidateAll(withNull)))
        .allSatisfy(call -> assertThatNullPointerException().isThrownBy(call));
    assertThat(cache.get("k")).isEqualTo("v");
  }
}
