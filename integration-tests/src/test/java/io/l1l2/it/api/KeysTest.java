package io.l1l2.it.api;

import static io.l1l2.it.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.l1l2.cache.TieredCache;
import io.l1l2.cache.TieredCaches;
import io.l1l2.it.Rig;
import java.time.DayOfWeek;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Distinct keys have distinct entries, also on a cold node, and each can be invalidated. */
class KeysTest {
  @RegisterExtension final Rig rig = new Rig();

  record Pair(String first, String second) {
    @Override
    public String toString() {
      return "the same for all";
    }
  }

  record Mixed(UUID id, DayOfWeek day, long number) {}

  private <K> void assertDistinct(Class<K> type, List<K> keys) {
    TieredCache<K, Integer> a = rig.node().caches().define("keys", type, Integer.class).build();
    keys.forEach(key -> a.put(key, keys.indexOf(key)));
    TieredCache<K, Integer> b = rig.node().caches().define("keys", type, Integer.class).build();

    assertThat(keys)
        .allSatisfy(key -> assertThat(b.getIfPresent(key)).isEqualTo(keys.indexOf(key)));
    a.invalidateAll(keys);
    eventually().until(() -> keys.stream().allMatch(key -> b.getIfPresent(key) == null));
  }

  @Test
  void textWithSeparatorsBracesAndControlCharacters() {
    assertDistinct(
        String.class,
        List.of(
            "",
            " ",
            ":",
            "::",
            "a:b",
            "{",
            "}",
            "}{",
            "{a}",
            "*",
            "!",
            "~a",
            "%",
            "%0A",
            "\n",
            "a\nb",
            "\r\n",
            "\0",
            "\\",
            "'\"]]--",
            "?",
            "\uD800",
            "\uDC00",
            "\uFFFD",
            "é",
            "e\u0301",
            "😀",
            "g:keys",
            "log",
            "x".repeat(1024)));
  }

  @Test
  void recordsWhoseComponentsOrTextRunTogether() {
    assertDistinct(
        Pair.class,
        List.of(
            new Pair("a:b", "c"),
            new Pair("a", "b:c"),
            new Pair("a\\", "b:c"),
            new Pair("", null),
            new Pair(null, ""),
            new Pair("", "null"),
            new Pair("", "\\N")));
  }

  @Test
  void otherKeyTypesAreReadableInRedis() {
    var key = new Mixed(new UUID(0, 1), DayOfWeek.MONDAY, -7);
    rig.node().caches().define("mixed", Mixed.class, String.class).build().put(key, "v");

    assertThat(rig.redis().strings("KEYS", "*:e:*"))
        .singleElement()
        .asString()
        .endsWith(":e:mixed:00000000-0000-0000-0000-000000000001:MONDAY:-7");
    assertDistinct(Mixed.class, List.of(key, new Mixed(key.id(), DayOfWeek.SUNDAY, -7)));
  }

  @Test
  void cachesAndNamespacesNeverShareAnEntry() {
    record Place(String namespace, String cache, String key) {}
    List<Place> places =
        List.of(
            new Place("n", "a", "b:c"),
            new Place("n", "a:b", "c"),
            new Place("n", "a%3Ab", "c"),
            new Place("n", "{a}", "c"),
            new Place("n:{0}", "a", "b:c"));
    Supplier<Function<Place, TieredCache<String, String>>> coldNodes =
        () -> {
          Map<String, TieredCaches> nodes = new HashMap<>();
          return place ->
              nodes
                  .computeIfAbsent(
                      place.namespace(), name -> rig.node(node -> node.namespace(name)).caches())
                  .define(place.cache(), String.class, String.class)
                  .build();
        };
    var writers = coldNodes.get();
    places.forEach(place -> writers.apply(place).put(place.key(), place.toString()));

    var readers = coldNodes.get();
    for (Place place : places) {
      TieredCache<String, String> cache = readers.apply(place);
      assertThat(cache.getIfPresent(place.key())).isEqualTo(place.toString());
      cache.clear();
    }
  }

  @ParameterizedTest
  @EnumSource
  void aKeyPastTheLimitIsRefusedByEveryMethodBeforeAnythingChanges(Api api) {
    TieredCache<String, String> cache = api.of(rig.node().cache());
    cache.put("k", "v");
    String tooLong = "é".repeat(513);

    assertThat(
            List.<ThrowingCallable>of(
                () -> cache.get(tooLong),
                () -> cache.getIfPresent(tooLong),
                () -> cache.getAll(List.of("other", tooLong)),
                () -> cache.lookup(tooLong),
                () -> cache.put(tooLong, "v"),
                () -> cache.invalidateAll(List.of("k", tooLong))))
        .allSatisfy(
            call ->
                assertThatIllegalArgumentException()
                    .isThrownBy(call)
                    .withMessageMatching(".*1,?024.*"));
    assertThat(cache.get("k")).isEqualTo("v");
    assertThat(rig.source.loads()).isZero();
    assertThat(cache.get("other", key -> "free")).isEqualTo("free");
  }
}
