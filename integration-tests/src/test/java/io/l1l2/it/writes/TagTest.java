package io.l1l2.it.writes;

import static io.l1l2.it.Rig.eventually;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.cache.CacheDefinition;
import io.l1l2.cache.Invalidation;
import io.l1l2.cache.Read;
import io.l1l2.cache.TieredCache;
import io.l1l2.cache.TieredCaches;
import io.l1l2.it.Rig;
import io.l1l2.it.Rig.TestNode;
import io.l1l2.testkit.Command;
import io.l1l2.testkit.Gate;
import io.l1l2.testkit.Interception;
import io.l1l2.testkit.Recording;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Keys are {@code tenant/name}, and their tenant is their tag. */
class TagTest {
  @RegisterExtension final Rig rig = new Rig();

  @Test
  void aTagGoesFromEveryCacheAndNodeAndOtherTenantsKeepBothLevels() {
    TestNode a = rig.node();
    TestNode b = rig.node();
    b.proxy().dropMessages();
    List<TieredCache<String, String>> caches =
        List.of(cache(a, "one"), cache(a, "two"), cache(b, "one"), cache(b, "two"));
    for (TieredCache<String, String> cache : caches) {
      cache.getAll(keys("acme", 50));
      cache.getAll(keys("globex", 50));
    }

    b.caches().catchUp(a.caches().invalidateTag("acme").receipt().orElseThrow());

    for (TieredCache<String, String> cache : caches) {
      assertThat(keys("acme", 50)).allMatch(key -> cache.getIfPresent(key) == null);
      assertAnsweredBy(Read.Level.L1, cache, keys("globex", 50));
    }
    assertAnsweredBy(Read.Level.L2, cache(rig.node(), "one"), keys("globex", 50));
  }

  @Test
  void aLoadThatBeganBeforeIsKeptInNeitherLevel() throws Exception {
    TestNode a = rig.node();
    TieredCache<String, String> cache = cache(a, "one");
    rig.source.set("acme/1", "old");
    Gate loaded = rig.closing(rig.source.pauseNextLoad("acme/1"));
    Future<String> read = rig.inBackground(() -> cache.get("acme/1", rig.source));
    loaded.awaitArrival();
    a.caches().catchUp(rig.node().caches().invalidateTag("acme").receipt().orElseThrow());
    Interception fill = rig.closing(a.proxy().holdRequest(Command.script("fill")));
    loaded.open();
    assertThat(read.get()).isEqualTo("old");
    fill.awaitHeld();
    fill.release();
    fill.awaitReply();
    assertThat(cache.getIfPresent("acme/1")).isNull();
  }

  @Test
  void withRedisDownTheWriterSeesItAtOnceAndOthersAfterTheReplay() {
    TestNode a = rig.node();
    TieredCache<String, String> onA = cache(a, "one");
    TieredCache<String, String> onB = cache(rig.node(), "one");
    onA.put("acme/1", "old");
    assertThat(onB.get("acme/1")).isEqualTo("old");
    a.proxy().refuse();
    a.proxy().cut();
    eventually().until(() -> a.caches().stats().shardsDown() > 0);

    assertThat(a.caches().invalidateTag("acme").isAcknowledged()).isFalse();
    assertThat(onA.get("acme/1")).isEqualTo("loaded");
    a.proxy().accept();
    eventually().until(() -> onB.get("acme/1").equals("loaded"));
  }

  @Test
  void aLargeTagCostsRedisTheSameCommandsAsASmallOne() {
    TestNode node = rig.node();
    TieredCache<String, String> cache = cache(node, "one");
    node.caches().invalidateTag("loads the script");
    fill(cache, "small", 10);
    fill(cache, "large", 3_000);
    Map<String, Long> small = cost(node, "small");
    assertThat(small).containsEntry("del", 1L);
    assertThat(cost(node, "large")).isEqualTo(small);
  }

  @Test
  @Tag("soak")
  void aTagOfAHundredThousandTakesUnderTwiceAsLongAsOneOfTen() {
    TieredCaches caches = rig.node(node -> node.redis(rig.redis().uri())).caches();
    TieredCache<String, String> cache =
        define(caches, "one")
            .localMaximumSize(2_000_000)
            .bulkLoader(keys -> keys.stream().collect(toMap(key -> key, key -> "loaded")))
            .build(key -> "loaded");
    fill(cache, "other", 100);
    List<Long> small = new ArrayList<>();
    List<Long> large = new ArrayList<>();
    for (int sample = 0; sample < 5; sample++) {
      fill(cache, "small", 10);
      fill(cache, "large", 100_000);
      for (String tag : sample % 2 == 0 ? List.of("small", "large") : List.of("large", "small")) {
        IntStream.range(0, 100).forEach(warmUp -> caches.invalidateTag("unused"));
        long start = System.nanoTime();
        Invalidation outcome = caches.invalidateTag(tag);
        (tag.equals("small") ? small : large).add((System.nanoTime() - start) / 1_000);
        assertThat(outcome.isAcknowledged()).isTrue();
      }
      assertThat(cache.getIfPresent("large/99999")).isNull();
    }
    small.sort(null);
    large.sort(null);
    System.out.println("Microseconds for 10 entries: " + small + "; for 100,000: " + large);
    assertThat(large.get(2)).isLessThan(2 * small.get(2));
    assertAnsweredBy(Read.Level.L1, cache, keys("other", 100));
    assertAnsweredBy(Read.Level.L2, cache(rig.node(), "one"), keys("other", 100));
  }

  /** What the node sends, and what Redis runs, apart from the commands of a heartbeat. */
  private Map<String, Long> cost(TestNode node, String tag) {
    rig.redis().resetStats();
    Map<String, Long> cost = new LinkedHashMap<>();
    try (Recording traffic = node.proxy().record()) {
      assertThat(node.caches().invalidateTag(tag).isAcknowledged()).isTrue();
      cost.put(
          "arguments naming the tag",
          traffic.commands().stream()
              .filter(Command.script("invalidate"))
              .flatMap(command -> command.arguments().stream())
              .filter(argument -> argument.contains(tag))
              .count());
    }
    Map<String, Long> run = rig.redis().commandStats();
    for (String name : List.of("del", "unlink", "strlen", "set", "scan", "keys")) {
      cost.put(name, run.getOrDefault(name, 0L));
    }
    return cost;
  }

  /** Loads the tenant's keys, and waits until Redis has taken the last fill. */
  private void fill(TieredCache<String, String> cache, String tenant, int count) {
    List<String> keys = keys(tenant, count);
    for (int from = 0; from < count; from += 1_000) {
      cache.getAll(keys.subList(from, Math.min(count, from + 1_000)));
    }
    try (TieredCaches cold = rig.node(node -> node.redis(rig.redis().uri())).caches()) {
      TieredCache<String, String> reader = define(cold, cache.name()).build(key -> "missing");
      assertThat(reader.getAll(keys.subList(Math.max(0, count - 3_000), count)).values())
          .containsOnly("loaded");
    }
  }

  private static void assertAnsweredBy(
      Read.Level level, TieredCache<String, String> cache, List<String> keys) {
    assertThat(keys.stream().map(key -> cache.read(key).level())).containsOnly(level);
  }

  private static TieredCache<String, String> cache(TestNode node, String name) {
    return define(node.caches(), name).build(key -> "loaded");
  }

  private static CacheDefinition<String, String> define(TieredCaches caches, String name) {
    return caches
        .define(name, String.class, String.class)
        .tags(key -> List.of(key.substring(0, key.indexOf('/'))));
  }

  private static List<String> keys(String tenant, int count) {
    return IntStream.range(0, count).mapToObj(i -> tenant + "/" + i).toList();
  }
}
