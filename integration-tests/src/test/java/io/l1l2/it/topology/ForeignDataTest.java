package io.l1l2.it.topology;

import static io.l1l2.it.Rig.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.cache.Read;
import io.l1l2.cache.TieredCache;
import io.l1l2.it.Rig;
import io.l1l2.testkit.RedisConnection;
import io.l1l2.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Somebody else writes under our keys and on our channels. */
class ForeignDataTest {
  private static final long SEED = 20_260_401;
  private static final int ROUNDS = 4;

  /** Pieces of our own formats, which take junk further into the parsers than random bytes do. */
  private static final List<String> PIECES =
      List.of(
          "",
          " ",
          "\n",
          "\0",
          ":",
          "!",
          "~",
          "*",
          "%",
          "%zz",
          "-1",
          "nan",
          "inf",
          "1e99",
          "w",
          "e:",
          "e:values:",
          "g:",
          "r:",
          "_w",
          "_floor",
          "_lag",
          "9999999999999",
          "0123456789abcdef",
          "16-0123456789abcdef 7 0123456789abcdef");

  @RegisterExtension final Rig rig = new Rig();
  private final Random random = new Random(SEED);
  private RedisServer redis;
  private Pair pair;
  private List<String> keys;

  /** Our keys in shard 0, and the type that each has. */
  enum Place {
    HEAD("head", "SET"),
    LOG("log", "RPUSH"),
    ENTRY("e:values:", "SET"),
    CLAIMS("c:values:", "SET"),
    CACHE_GENERATION("g:values", "SET"),
    TAG_GENERATION("t:tag", "SET");

    final String suffix;
    final String ownWrite;

    Place(String suffix, String ownWrite) {
      this.suffix = suffix;
      this.ownWrite = ownWrite;
    }
  }

  @BeforeEach
  void startNodes() {
    redis = rig.redis();
    pair = new Pair(rig, redis.uri());
    keys = pair.keyPerShard("k").subList(0, 1);
    pair.awaitAttached();
  }

  @ParameterizedTest
  @EnumSource
  void aKeyOfAnyTypeIsReplacedAndAnotherTypeIsCounted(Place place) {
    String key = redisKey(place);
    for (String write : List.of("SET", "RPUSH", "SADD", "ZADD", "HSET", "XADD")) {
      for (int round = 0; round < ROUNDS; round++) {
        long counted = foreignData();
        try (RedisConnection connection = redis.connect()) {
          connection.call("MULTI");
          connection.call("DEL", key);
          connection.call(command(write, key));
          connection.call("EXEC");
        }

        // Each round, another script is the first to meet the key.
        String value = pair.change(keys);
        switch (round) {
          case 0 -> readFromRedis();
          case 1 -> pair.a.put(keys.get(0), value);
          case 2 -> pair.a.writeThrough(keys.get(0), () -> value);
          default -> pair.a.invalidate(keys.get(0));
        }
        meetTheLog(place);

        assertBothLevelsWork();
        if (!write.equals(place.ownWrite) || place == Place.HEAD) {
          eventually().alias(write + " is counted").until(() -> foreignData() > counted);
        }
      }
    }
  }

  @Test
  void aDamagedValueIsAMiss() {
    String entry = redisKey(Place.ENTRY);
    for (int round = 0; round < 100; round++) {
      String value = pair.change(keys);
      String receipt = pair.a.put(keys.get(0), value).receipt().orElseThrow();
      byte[] stored = (byte[]) redis.callBinary(bytes("GET"), bytes(entry));
      String damaged = new String(stored, ISO_8859_1).substring(0, random.nextInt(stored.length));
      redis.callBinary(bytes("SET"), bytes(entry), bytes(damaged + junk()));

      pair.nodeB.catchUp(receipt);
      assertThat(pair.b.get(keys.get(0))).as("round %d", round).isEqualTo(value);
    }
    assertThat(pair.b.stats().decodeFailures()).isPositive();
    assertBothLevelsWork();
  }

  @ParameterizedTest
  @EnumSource
  void aLongRunOfDigitsDoesNotKeepRedisBusy(Place place) {
    redis.call("SET", redisKey(place), "7".repeat(1_000_000));
    meetTheLog(place);

    assertBothLevelsWork();
  }

  @Test
  void junkInsideTheLogHidesNoChange() {
    Rig.TestNode deaf = rig.node(builder -> builder.namespace(pair.namespace).shards(Pair.SHARDS));
    TieredCache<String, String> cache = Pair.define(deaf.caches(), Rig.CACHE).build(rig.source);
    deaf.proxy().dropMessages();
    for (int round = 0; round < 10; round++) {
      cache.get(keys.get(0));
      deaf.proxy().blackHole();
      String value = pair.change(keys);
      pair.a.invalidate(keys.get(0));
      String receipt = pair.a.invalidate(keys.get(0)).receipt().orElseThrow();
      pair.a.clear();
      redis.call("LSET", redisKey(Place.LOG), "" + (-2 - random.nextInt(2)), junk());
      deaf.proxy().heal();
      deaf.caches().catchUp(receipt);

      assertThat(cache.get(keys.get(0))).as("round %d", round).isEqualTo(value);
    }
    eventually().until(() -> deaf.caches().stats().foreignData() > 0);
    assertBothLevelsWork();
  }

  @Test
  void messagesOfAnyShapeAreCountedAndHintsGoOn() {
    pair.awaitHintsInEveryShard();
    String header = "16-0123456789abcdef 7" + " 0123456789abcdef".repeat(3) + "\n";
    int messages = 500;

    try (RedisConnection connection = redis.connect()) {
      for (int i = 0; i < messages; i++) {
        byte[] channel = bytes(pair.prefix(random.nextInt(Pair.SHARDS)) + "log");
        connection.callBinary(bytes("SPUBLISH"), channel, bytes("?" + junk()));
      }
      eventually().until(() -> pair.nodeB.stats().foreignData() >= messages);
      for (int i = 0; i < messages; i++) {
        String start = List.of(header, header + "e:values:", "~", "~e:values:").get(i % 4);
        connection.callBinary(bytes("SPUBLISH"), bytes(redisKey(Place.LOG)), bytes(start + junk()));
      }
    }

    pair.awaitHintsInEveryShard();
    assertBothLevelsWork();
  }

  /** A write is acknowledged, and reaches B through Redis without a load. */
  private void assertBothLevelsWork() {
    String value = pair.change(keys);
    int loads = rig.source.loads();
    pair.nodeB.catchUp(pair.a.put(keys.get(0), value).receipt().orElseThrow());
    assertThat(pair.b.get(keys.get(0))).isEqualTo(value);
    assertThat(rig.source.loads()).isEqualTo(loads);
    assertThat(pair.nodeA.stats().redisFailures() + pair.nodeB.stats().redisFailures()).isZero();
  }

  /** Only a write looks at the log. If it has to replace it, that voids what the shard has. */
  private void meetTheLog(Place place) {
    if (place == Place.LOG) {
      assertThat(pair.a.invalidate(keys.get(0)).isAcknowledged()).isTrue();
    }
  }

  private void readFromRedis() {
    eventually()
        .pollInSameThread()
        .until(
            () -> pair.a.maxAge(Duration.ofMillis(1)).read(keys.get(0)).level() != Read.Level.L1);
  }

  private long foreignData() {
    return pair.nodeA.stats().foreignData() + pair.nodeB.stats().foreignData();
  }

  private String redisKey(Place place) {
    return pair.prefix(0) + place.suffix + (place.suffix.endsWith(":") ? keys.get(0) : "");
  }

  private String[] command(String write, String key) {
    return switch (write) {
      case "ZADD" -> new String[] {write, key, "1", junk()};
      case "HSET" -> new String[] {write, key, junk(), junk()};
      case "XADD" -> new String[] {write, key, "*", junk(), junk()};
      default -> new String[] {write, key, junk()};
    };
  }

  private String junk() {
    var junk = new StringBuilder();
    for (int left = 1 + random.nextInt(8); left > 0; left--) {
      if (random.nextBoolean()) {
        junk.append(PIECES.get(random.nextInt(PIECES.size())));
      } else {
        random.ints(random.nextInt(20), 0, 256).forEach(junk::appendCodePoint);
      }
    }
    return junk.toString();
  }

  private static byte[] bytes(String text) {
    return text.getBytes(ISO_8859_1);
  }
}
