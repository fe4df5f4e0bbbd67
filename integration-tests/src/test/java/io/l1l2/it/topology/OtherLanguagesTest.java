package io.l1l2.it.topology;

import static io.l1l2.it.Rig.CACHE;
import static io.l1l2.it.Rig.NAMESPACE;
import static io.l1l2.it.Rig.eventually;
import static io.l1l2.testkit.ServiceRule.scriptsInOneSlot;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.l1l2.bus.Keyspace;
import io.l1l2.cache.Read;
import io.l1l2.cache.Target;
import io.l1l2.cache.TieredCache;
import io.l1l2.cache.TieredCaches;
import io.l1l2.cache.internal.names.Subjects;
import io.l1l2.it.Prefix;
import io.l1l2.it.Rig;
import io.l1l2.testkit.FaultProxy;
import io.l1l2.testkit.Gate;
import io.l1l2.testkit.RedisCli;
import io.l1l2.testkit.RedisServer;
import io.l1l2.testkit.ServiceRule.Hashing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.OptionalLong;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.redisson.config.Config;

/** The script of docs/fleet.md, from {@code redis-cli}. {@link ClusterTest} has more. */
class OtherLanguagesTest {
  static final List<String> ODD_KEYS =
      List.of(
          "",
          " ",
          ",",
          "a:b ",
          "100%",
          "%7D",
          "/users/{id}",
          "}",
          "\0\n\t\u001f\u007f",
          "é日本😀",
          "\u0080\u0085\u009f\u00a0",
          "\u07ff\u0800\ud7ff\ue000\uffff\udbff\udfff",
          "x".repeat(1024));

  private static final String PREFIX = new Keyspace(NAMESPACE, 1).prefix(0);

  @RegisterExtension final Rig rig = new Rig();

  @Test
  void theCommittedScriptIsUpToDate() throws Exception {
    assertThat(ForeignCaller.read(ForeignCaller.SCRIPT))
        .withFailMessage("Run: scripts/assemble-lua > other-languages/invalidate-v1.lua")
        .isEqualTo(ForeignCaller.run(List.of("bash", "../scripts/assemble-lua")));
  }

  @Test
  void keysCachesAndTagsReachTheNodesByHintUnderTheDocumentedAcl() {
    String uri = DocumentedAcl.install(rig.redis());
    var pair =
        new Pair(rig, DocumentedAcl.NAMESPACE, b -> b.redis(uri).heartbeat(Duration.ofMinutes(2)));
    var caller = ForeignCaller.underAcl(rig.redis());

    assertEveryTargetArrives(pair, caller::invalidate);
    assertEveryTargetArrives(pair, caller::invalidateInSteps);

    assertThat(DocumentedAcl.denials(rig.redis())).isEmpty();
  }

  @Test
  void aNodeThatHearsNoHintFindsTheChangeInTheLog() {
    FaultProxy lossy = rig.service();
    lossy.dropMessages();

    var pair = new Pair(rig, lossy.uri());

    assertEveryTargetArrives(pair, new ForeignCaller(rig.redis(), pair.namespace)::invalidate);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 256})
  void anyTextGetsTheSubjectAndShardThatJavaGivesIt(int shards) {
    String namespace = "a:{b} 100% ü";
    String cache = "c:{d}\n😀";
    Pair.node(rig, namespace, b -> b.redis(rig.redis().uri()).shards(shards)).close();
    var keyspace = new Keyspace(Subjects.name("namespace", namespace), shards);
    var caller = new ForeignCaller(rig.redis(), namespace);
    var random = new Random(shards);
    Stream<String> randomKeys = Stream.generate(() -> randomText(random)).limit(40);

    for (String key : Stream.concat(ODD_KEYS.stream(), randomKeys).toList()) {
      caller.invalidate("key", cache, key);

      String subject = Subjects.entry(Subjects.name("cache", cache), key);
      assertThat(lastRecord(keyspace.prefix(keyspace.shardOf(subject)))).contains(subject);
    }
    caller.invalidate("tag", "100%:{\n}");
    for (int shard = 0; shard < shards; shard++) {
      assertThat(lastRecord(keyspace.prefix(shard))).contains(Subjects.tag("100%:{\n}"));
    }
    assertThatThrownBy(() -> caller.invalidateInSteps("cache", cache))
        .hasMessageContaining("start with the key " + keyspace.prefix(0) + "head");
  }

  @Test
  void theDocumentedCommandsRun() throws Exception {
    Pair.node(rig, "shop", builder -> builder.redis(rig.redis().uri()));

    assertThat(new ForeignCaller(rig.redis(), "shop").runDocumented(0)).isEqualTo("OK\n".repeat(4));

    assertThat(rig.redis().strings("LRANGE", "l1l2:1:shop:{460}:log", "-4", "-1"))
        .extracting(record -> record.lines().toList().get(1))
        .containsExactly("e:tenants:acme", "e:accounts:acme", "g:tenants", "t:tenant:acme");
    assertThat(lastRecord("l1l2:1:shop:{460}:")).last().asString().matches("r::1 \\d{13} billing");
  }

  @Test
  void theCallersNameStaysInItsLine() {
    rig.node();
    ForeignCaller caller = caller();

    caller.cli.call(List.of("EVALSHA", caller.sha, "0", NAMESPACE, "job 7\ng:values", "tag", "t"));

    assertThat(lastRecord(PREFIX)).hasSize(3).last().asString().endsWith(" job 7%0Ag:values");
  }

  @ParameterizedTest
  @ValueSource(strings = {"key values k", "cache values", "tag tag"})
  void aLoadThatBeganEarlierIsNotStored(String target) throws Exception {
    var cache = Pair.define(rig.node().caches(), CACHE).build(rig.source);
    rig.source.set("k", "old");
    Gate gate = rig.closing(rig.source.pauseNextLoad("k"));
    var deaf = rig.node();
    deaf.proxy().dropMessages();
    var loading = Pair.define(deaf.caches(), CACHE).build(rig.source);
    Future<String> load = rig.inBackground(() -> loading.get("k"));
    gate.awaitArrival();

    rig.source.set("k", "new");
    caller().invalidate(target.split(" "));
    gate.open();

    assertThat(load.get()).isEqualTo("old");
    deaf.caches().close();
    assertThat(cache.get("k")).isEqualTo("new");
  }

  @Test
  void aWriteThroughKeepsItsGuardAndLosesItsLease() {
    TieredCache<String, String> cache = rig.node().cache();

    cache.writeThrough(
        "k",
        () -> {
          caller().invalidate("key", CACHE, "k");
          assertThat(claimsOf("k")).contains("_w");
          return "overtaken";
        });

    assertThat(cache.getIfPresent("k")).isNull();
  }

  @Test
  void aLoadWithinTheSourceLagLivesOnlyBriefly() {
    var node = rig.node();
    var cache = node.define().sourceLag(Duration.ofMinutes(5)).build(rig.source);
    rig.source.set("k", "v");
    cache.put("other", "v");
    // A new generation counts as an invalidation too, so it is made to look old.
    rig.redis().call("SETRANGE", PREFIX + "g:" + CACHE, "45", "1000000000000");
    rig.source.set("untouched", "v");

    caller().invalidate("key", CACHE, "k");
    cache.getAll(List.of("k", "untouched"));

    eventually().until(() -> millisLeft("untouched") > 60_000);
    assertThat(millisLeft("k")).isLessThanOrEqualTo(5_000);
  }

  @Test
  void aSourceVersionKeepsLowerOnesOut() {
    var cache = rig.node().define().sourceVersion(Long::parseLong).build();
    ForeignCaller caller = caller();

    caller.invalidate("key", CACHE, "k", "42");
    caller.invalidate("key", CACHE, "k", "7");
    caller.invalidate("key", CACHE, "k");

    cache.put("k", "41");
    assertThat(cache.getIfPresent("k")).isNull();
    cache.put("k", "42");
    assertThat(cache.getIfPresent("k")).isEqualTo("42");
  }

  @Test
  void everyVersionLeavesTheGuardsThatANodeLeaves() {
    TieredCaches node = rig.node().caches();
    ForeignCaller caller = caller();
    long[] versions = {
      Long.MIN_VALUE, -6854775809L, -6854775808L, -1, 0, 3145224192L, (1L << 53) + 1, Long.MAX_VALUE
    };

    for (long version : versions) {
      node.invalidate(List.of(new Target.Key(CACHE, "java" + version, OptionalLong.of(version))));
      caller.invalidate("key", CACHE, "lua" + version, "" + version);

      assertThat(guardsOf("lua" + version)).hasSize(2).isEqualTo(guardsOf("java" + version));
    }
  }

  @Test
  void itWorksWhenRedisIsOutOfMemory() {
    TieredCache<String, String> cache = rig.node().cache();
    cache.put("k", "old");
    ForeignCaller caller = caller();
    rig.redis().call("CONFIG", "SET", "maxmemory", "1");

    caller.invalidate("key", CACHE, "k");

    assertThat(millisLeft("k")).isNegative();
    assertThat(lastRecord(PREFIX)).contains("e:values:k");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 300})
  void theLogStaysAsLongAsTheNodesKeepItAndAtLeastTheDefault(int records) {
    int defaultLength = 32_768 / 256;
    var keyspace = new Keyspace(NAMESPACE, 256);
    var cache = rig.node(builder -> builder.shards(256).logLength(256 * 400)).cache();
    String log = keyspace.prefix(keyspace.shardOf("e:values:k")) + "log";
    IntStream.range(0, records).forEach(i -> cache.invalidate("k"));

    var repeating = new RedisCli(rig.redis().port(), "-r", "200");
    new ForeignCaller(rig.redis(), repeating, NAMESPACE).call(List.of(), "key", CACHE, "k");

    long kept = Math.max(records - 16, defaultLength);
    assertThat(rig.redis().number("LLEN", log)).isBetween(kept, kept + 32);
  }

  @Test
  void stepsFindKeysWithBracesUnderTheStandardHashingPolicy() {
    FaultProxy service = rig.service(scriptsInOneSlot(Hashing.STANDARD));
    var pair = new Pair(rig, service.uri());
    var caller = new ForeignCaller(rig.redis(), new RedisCli(service.port()), pair.namespace);

    assertEveryTargetArrives(pair, caller::invalidateInSteps);
  }

  @Test
  void stepsFollowANameMapper() {
    var config = new Config();
    config.setNameMapper(new Prefix());
    config.useSingleServer().setAddress(rig.redis().uri());
    var pair = new Pair(rig, NAMESPACE, builder -> builder.redisson(config));

    assertEveryTargetArrives(pair, target -> caller().stepsFrom("app:" + PREFIX + "head", target));
  }

  @Test
  void mistakesAreNamedAndChangeNothing() {
    rig.node(builder -> builder.shards(2)).caches().close();
    List<String> before = everything();
    ForeignCaller caller = caller();

    for (String usage : List.of("key c", "key c k 1 2", "cache", "cache c k", "tag", "keys c k")) {
      assertRefused(
          () -> caller.invalidate(usage.split(" ")), "give <namespace> <your name>, then");
    }
    for (String version :
        List.of("", "1.5", "1e3", "+1", "9223372036854775808", "-9223372036854775809")) {
      assertRefused(() -> caller.invalidate("key", "c", "k", version), "the source version must");
    }
    assertRefused(() -> caller.invalidate("cache", " "), "the cache name must have 1 to 200");
    assertRefused(() -> caller.invalidate("cache", "😀".repeat(101)), "the cache name must");
    assertRefused(
        () -> caller.invalidate("key", "c", "%".repeat(342)), "the key exceeds the limit");
    assertRefused(() -> caller.invalidate("tag", "x".repeat(1025)), "the tag exceeds the limit");
    for (String hex : List.of("e9", "80", "c080", "e282", "eda080", "f4908080", "f888808080")) {
      List<byte[]> words = new ArrayList<>();
      Stream.of("EVALSHA", caller.sha, "0", NAMESPACE, "me", "key", "c")
          .forEach(word -> words.add(word.getBytes(UTF_8)));
      words.add(HexFormat.of().parseHex(hex));
      assertRefused(() -> caller.cli.callBinary(words), "the key is not UTF-8");
    }
    assertRefused(
        () -> caller.cli.call(List.of("EVALSHA", caller.sha, "0", NAMESPACE, "", "tag", "t")),
        "the name of the caller must");
    var lost = new ForeignCaller(rig.redis(), "tset");
    assertRefused(() -> lost.invalidate("tag", "t"), "there is no namespace 'tset'");
    assertRefused(() -> lost.invalidateInSteps("tag", "t"), "there is no namespace 'tset'");
    assertRefused(() -> caller.stepsFrom("k", "tag", "t"), "give no key, or start with the key");
    List<String> keysOfOther = caller.call(List.of(PREFIX + "head"), "key", "c", "other");
    assertRefused(() -> caller.call(keysOfOther, "key", "c", "k"), "these are not the keys");

    assertThat(everything()).isEqualTo(before);
  }

  @Test
  void aUserWhoCouldNotPublishTheHintIsRefused() {
    String uri = DocumentedAcl.install(rig.redis());
    Pair.node(rig, DocumentedAcl.NAMESPACE, builder -> builder.redis(uri)).close();
    rig.redis().call("ACL", "SETUSER", DocumentedAcl.user(), "resetchannels");

    assertRefused(
        () -> ForeignCaller.underAcl(rig.redis()).invalidate("tag", "t"), "this user lacks");
  }

  interface Call {
    void invalidate(String... target);
  }

  /** Checks that a key's call spares the other keys, and that the other calls reach every shard. */
  static void assertEveryTargetArrives(Pair pair, Call call) {
    List<String> keys = Stream.concat(pair.keyPerShard("k").stream(), ODD_KEYS.stream()).toList();
    String old = pair.change(keys);
    keys.forEach(key -> pair.nodeB.catchUp(pair.a.put(key, old).receipt().orElseThrow()));
    pair.awaitOnB(keys, old);
    long losses = pair.nodeB.stats().continuityLosses();

    String value = pair.change(keys);
    for (String key : keys) {
      assertThat(pair.b.read(key).level()).isEqualTo(Read.Level.L1);
      call.invalidate("key", CACHE, key);
      pair.awaitOnB(List.of(key), value);
    }
    for (String target : List.of("cache " + CACHE, "tag tag")) {
      String next = pair.change(keys);
      call.invalidate(target.split(" "));
      pair.awaitOnB(keys, next);
    }
    assertThat(pair.nodeB.stats().continuityLosses()).isEqualTo(losses);
    assertThat(pair.nodeB.stats().foreignData()).isZero();
  }

  private static void assertRefused(Runnable call, String message) {
    assertThatThrownBy(call::run).hasMessageContaining("ERR l1l2: " + message);
  }

  private static String randomText(Random random) {
    var text = new StringBuilder();
    IntStream.generate(() -> random.nextInt(2 << random.nextInt(6, 20)))
        .filter(point -> Character.getType(point) != Character.SURROGATE)
        .limit(random.nextInt(60))
        .forEach(text::appendCodePoint);
    return text.toString();
  }

  private ForeignCaller caller() {
    return new ForeignCaller(rig.redis(), NAMESPACE);
  }

  private List<String> lastRecord(String prefix) {
    return List.of(rig.redis().text("LINDEX", prefix + "log", "-1").split("\n", -1));
  }

  private long millisLeft(String key) {
    return rig.redis().number("PTTL", PREFIX + "e:" + CACHE + ":" + key);
  }

  private String claimsOf(String key) {
    return rig.redis().text("GET", PREFIX + "c:" + CACHE + ":" + key);
  }

  /** Each guard's name, its life from the invalidation on, and a floor's version. */
  private List<String> guardsOf(String key) {
    List<String[]> guards = claimsOf(key).lines().sorted().map(line -> line.split(" ")).toList();
    long at = Long.parseLong(guards.get(1)[1].substring(13));
    return guards.stream()
        .map(
            guard ->
                guard[0]
                    + " "
                    + (Long.parseLong(guard[1].substring(0, 13)) - at)
                    + " "
                    + (guard[0].equals("_floor") ? guard[1].substring(13) : ""))
        .toList();
  }

  /** The keys in Redis, and where each log ends. */
  private List<String> everything() {
    RedisServer redis = rig.redis();
    return redis.strings("KEYS", "*").stream()
        .map(key -> key.endsWith(":head") ? redis.text("GET", key) : key)
        .sorted()
        .toList();
  }
}
