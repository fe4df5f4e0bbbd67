package io.l1l2.it.api;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.cache.Lookup;
import io.l1l2.cache.TieredCache;
import io.l1l2.it.Rig;
import io.l1l2.testkit.RedisServer;
import java.time.DayOfWeek;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Pins format 1 of the Redis layout. Running nodes and stored data depend on every literal here, so
 * a failure calls for a new format version, not for new literals.
 */
class LayoutTest {
  private static final String PREFIX = "l1l2:1:test:{426}:";
  private static final String FAR_FUTURE = "9999999999000";
  private static final String SHARD_GENERATION = "1111111111111111";
  private static final String CACHE_GENERATION = "2222222222222222";
  private static final String TAG_GENERATION = "3333333333333333";
  private static final String SCHEMA = "3ncqykr2cc06r";

  /** A lifetime of 600,000 ms and a load time of zero. */
  private static final String TIMES = "00000000000927c0" + "00000000";

  private static final String ABSENCE = "61" + TIMES;
  private static final String VALUE = "73" + TIMES + "015b4c13160001010561636d653204010104";
  private static final Tenant TENANT = new Tenant("acme", 25, List.of(DayOfWeek.FRIDAY));

  @RegisterExtension final Rig rig = new Rig();

  record Tenant(String id, int seats, List<DayOfWeek> open) {}

  private TieredCache<String, Tenant> node() {
    return rig.node(builder -> builder.shards(16))
        .caches()
        .define(Rig.CACHE, String.class, Tenant.class)
        .tags(key -> List.of("eu"))
        .ttlJitter(0)
        .build();
  }

  @Test
  void storedBytesAreReadAsAHit() {
    storeGolden(VALUE);

    assertThat(node().getIfPresent("acme")).isEqualTo(TENANT);
  }

  @Test
  void aStoredAbsenceIsReadAsAHit() {
    storeGolden(ABSENCE);

    assertThat(node().lookup("acme"))
        .extracting(Lookup::isHit, Lookup::value)
        .containsExactly(true, null);
  }

  @Test
  void writesHaveTheSameForm() {
    node().put("acme", TENANT);

    RedisServer redis = rig.redis();
    String entry = PREFIX + "e:values:acme";
    byte[] value = Stored.value(redis, entry);
    String cache = redis.text("GET", PREFIX + "g:values");
    String tag = redis.text("GET", PREFIX + "t:eu");
    assertThat(
            Stored.schema(redis, entry) + " " + HexFormat.of().formatHex(value, 62, value.length))
        .isEqualTo(SCHEMA + " " + VALUE);
    assertThat(List.of(cache, tag)).allMatch(text -> text.matches("\\d{13}[0-9a-f]{32}\\d{13}"));
    assertThat(new String(value, 0, 62, ISO_8859_1))
        .matches("\\d{13}[0-9a-f]{16}" + cache.substring(29, 45) + tag.substring(29, 45) + ":");
    String head = redis.text("GET", PREFIX + "head");
    String firstMark = redis.text("LINDEX", PREFIX + "log", "0").substring(22, 38);
    assertThat(head)
        .matches("16-[0-9a-f]{16} 2 [0-9a-f]{16} " + cache.substring(13, 29) + " " + firstMark);
    assertThat(redis.text("LINDEX", PREFIX + "log", "-1"))
        .matches(head + "\ne:values:acme\nr::1 \\d{13} .+");
  }

  @Test
  void claimsAreLinesInAKeyOfTheirOwn() {
    TieredCache<String, Tenant> cache =
        rig.node(builder -> builder.shards(16))
            .caches()
            .define(Rig.CACHE, String.class, Tenant.class)
            .sourceVersion(Tenant::seats)
            .sourceLag(Duration.ofMinutes(1))
            .build();
    cache.invalidate("acme", 25);
    var unused = cache.lookup("acme");

    assertThat(rig.redis().text("GET", PREFIX + "c:values:acme").lines().sorted())
        .satisfiesExactly(
            floor -> assertThat(floor).matches("_floor \\d{13}09223372036854775833"),
            lag -> assertThat(lag).matches("_lag \\d{26}"),
            fence -> assertThat(fence).matches("f" + SCHEMA + " \\d{13}[0-9a-f]{32}:"));
  }

  @Test
  void keysStayInTheirShards() {
    TieredCache<String, String> cache = rig.node(builder -> builder.shards(16)).cache();
    List.of("acme", "globex", "", "a:b", "{x}", "100%", "Zürich")
        .forEach(key -> cache.put(key, "v"));

    assertThat(rig.redis().strings("KEYS", "*:e:*"))
        .containsExactlyInAnyOrder(
            "l1l2:1:test:{426}:e:values:acme",
            "l1l2:1:test:{200}:e:values:globex",
            "l1l2:1:test:{50}:e:values:",
            "l1l2:1:test:{17}:e:values:a:b",
            "l1l2:1:test:{427}:e:values:{x}",
            "l1l2:1:test:{50}:e:values:100%25",
            "l1l2:1:test:{461}:e:values:Zürich");
    assertThat(rig.redis().strings("KEYS", "*:log"))
        .containsExactlyInAnyOrderElementsOf(
            IntStream.of(460, 16, 461, 17, 201, 177, 200, 176, 131, 247, 130, 246, 50, 426, 51, 427)
                .mapToObj(tag -> "l1l2:1:test:{" + tag + "}:log")
                .toList());
  }

  private void storeGolden(String body) {
    RedisServer redis = rig.redis();
    String minted = "1700000000000";
    String header =
        "16-aaaaaaaaaaaaaaaa 7 bbbbbbbbbbbbbbbb " + SHARD_GENERATION + " dddddddddddddddd";
    redis.call("SET", PREFIX + "head", header);
    redis.call("RPUSH", PREFIX + "log", header + "\ne:values:acme");
    redis.call(
        "SET", PREFIX + "g:values", FAR_FUTURE + SHARD_GENERATION + CACHE_GENERATION + minted);
    redis.call("SET", PREFIX + "t:eu", FAR_FUTURE + SHARD_GENERATION + TAG_GENERATION + minted);
    String head = FAR_FUTURE + "cccccccccccccccc" + CACHE_GENERATION + TAG_GENERATION + ":";
    HexFormat hex = HexFormat.of();
    byte[] value = hex.parseHex(hex.formatHex(head.getBytes(UTF_8)) + body);
    Stored.setValue(redis, PREFIX + "e:values:acme", SCHEMA, value);
  }
}
