package io.l1l2.it.api;

import static io.l1l2.it.Rig.eventually;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import io.l1l2.cache.BulkLoader;
import io.l1l2.cache.CacheStats;
import io.l1l2.cache.TieredCache;
import io.l1l2.it.Rig;
import io.l1l2.testkit.Gate;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(Api.class)
class BulkReadTest {
  @RegisterExtension final Rig rig = new Rig();
  @Parameter Api api;
  private final List<Set<String>> calls = new CopyOnWriteArrayList<>();

  private Map<String, String> loadAll(Set<String> keys) {
    calls.add(Set.copyOf(keys));
    return keys.stream()
        .filter(key -> !key.startsWith("absent"))
        .collect(toMap(key -> key, key -> "bulk " + key));
  }

  private TieredCache<String, String> node(BulkLoader<String, String> loader) {
    return api.of(rig.node().define().bulkLoader(loader).build());
  }

  @Test
  void theBulkLoaderIsCalledOnceWithOnlyTheMissingKeys() {
    TieredCache<String, String> a = node(this::loadAll);
    TieredCache<String, String> b = node(this::loadAll);
    a.put("l1", "1");
    b.put("l2", "2");
    List<String> keys = List.of("y", "l2", "absent", "l1", "x", "y");

    for (var cache : List.of(a, a, b)) {
      assertThat(cache.getAll(keys))
          .containsExactly(
              entry("y", "bulk y"), entry("l2", "2"), entry("l1", "1"), entry("x", "bulk x"));
    }
    assertThat(a.getAll(List.of())).isEmpty();
    assertThat(calls).containsExactly(Set.of("x", "y", "absent"));
    assertThat(a.get("single")).isEqualTo("bulk single");
  }

  @Test
  void withoutABulkLoaderEachMissingKeyIsLoadedOnce() {
    TieredCache<String, String> a = api.of(rig.node().cache());
    rig.node().cache().put("l2", "2");
    rig.source.set("x", "3");
    rig.source.set("y", "4");

    assertThat(a.getAll(List.of("y", "absent", "l2", "x", "y")))
        .containsExactly(entry("y", "4"), entry("l2", "2"), entry("x", "3"));
    assertThat(rig.source.loads()).isEqualTo(3);
    assertThat(a.stats())
        .extracting(CacheStats::l2Hits, CacheStats::misses)
        .containsExactly(1L, 3L);
  }

  @Test
  void aKeyThatIsBeingLoadedIsLeftOutOfTheBulkCall() throws Exception {
    TieredCache<String, String> a = node(this::loadAll);
    TieredCache<String, String> b = node(this::loadAll);
    rig.source.set("here", "1");
    rig.source.set("there", "2");
    List<Gate> gates = Stream.of("here", "there").map(rig.source::pauseNextLoad).toList();
    var unusedHere = rig.inBackground(() -> a.get("here", rig.source));
    var unusedThere = rig.inBackground(() -> b.get("there", rig.source));
    gates.forEach(Gate::awaitArrival);

    var all = rig.inBackground(() -> a.getAll(List.of("here", "there", "x")));
    eventually().until(() -> !calls.isEmpty());
    gates.forEach(Gate::open);

    assertThat(all.get()).isEqualTo(Map.of("here", "1", "there", "2", "x", "bulk x"));
    assertThat(calls).containsExactly(Set.of("x"));
  }

  @Test
  void keysThatWereNotAskedForAreNotCached() {
    TieredCache<String, String> cache = node(keys -> Map.of("x", "1", "extra", "2"));

    assertThat(cache.getAll(List.of("x", "y"))).isEqualTo(Map.of("x", "1"));
    assertThat(cache.getIfPresent("extra")).isNull();
  }

  @Test
  void aFailedBulkLoadCachesNothingAndFreesEveryLease() {
    var failure = new IllegalStateException("source down");
    TieredCache<String, String> failing =
        node(
            keys -> {
              throw failure;
            });
    TieredCache<String, String> returnsNull = node(keys -> null);
    List<String> keys = List.of("x", "y", "z");

    assertThatThrownBy(() -> failing.getAll(keys)).isSameAs(failure);
    assertThatThrownBy(() -> returnsNull.getAll(keys)).hasMessageContaining("must return a map");

    eventually().until(() -> rig.redis().strings("KEYS", "*:e:*").isEmpty());
    assertThat(node(this::loadAll).getAll(keys)).hasSize(3);
  }
}
