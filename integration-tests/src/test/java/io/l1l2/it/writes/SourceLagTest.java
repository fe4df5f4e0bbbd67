package io.l1l2.it.writes;

import static io.l1l2.it.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.cache.TieredCache;
import io.l1l2.cache.TieredCaches;
import io.l1l2.it.Rig;
import io.l1l2.it.Rig.TestNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The loader reads a replica that is two seconds behind. Expiry in Redis needs real time. */
class SourceLagTest {
  private static final Duration LAG = Duration.ofSeconds(2);
  private static final Duration BOUND = Duration.ofSeconds(1);

  @RegisterExtension final Rig rig = new Rig();

  private volatile long replicatedAt = System.nanoTime() + Duration.ofDays(1).toNanos();

  /** One cache on two nodes, named for how it is invalidated. */
  private record Case(
      String name, List<TieredCache<String, String>> caches, Duration firstReadAfter) {}

  @Test
  void noOldValueOutlivesTheLagPlusTheBound() {
    TestNode a = rig.node();
    TestNode b = rig.node();
    TieredCaches relay = rig.node().caches();
    List<Case> cases = new ArrayList<>();
    for (String name : List.of("key", "relayed", "clear", "tag", "late key", "late clear")) {
      Duration firstReadAfter = name.startsWith("late") ? LAG.minusMillis(300) : Duration.ZERO;
      cases.add(new Case(name, List.of(cache(a, name, LAG), cache(b, name, LAG)), firstReadAfter));
    }
    cases.forEach(each -> assertThat(each.caches.get(0).get("k")).isEqualTo("old"));
    TieredCache<String, String> unaware = cache(a, "unaware", Duration.ZERO);
    unaware.invalidate("k");
    assertThat(unaware.get("k")).isEqualTo("old");

    long committedAt = System.nanoTime();
    replicatedAt = committedAt + LAG.toNanos();
    for (Case each : cases) {
      TieredCache<String, String> cache = each.caches.get(0);
      switch (each.name) {
        case "key", "late key" -> cache.invalidate("k");
        case "relayed" -> relay.invalidate(List.of(cache.target("k")));
        case "tag" -> a.caches().invalidateTag("tag");
        default -> cache.clear();
      }
    }
    long deadline = System.nanoTime() + LAG.plus(BOUND).toNanos();

    Map<String, Long> lastOldMillis = new LinkedHashMap<>();
    eventually()
        .until(
            () -> {
              long now = System.nanoTime();
              for (Case each : cases) {
                if (now - committedAt >= each.firstReadAfter.toNanos() && readsOld(each)) {
                  lastOldMillis.put(each.name, Duration.ofNanos(now - committedAt).toMillis());
                }
              }
              return now - deadline > 0;
            });
    System.out.println("Last old read, in milliseconds after the commit: " + lastOldMillis);
    assertThat(cases.stream().filter(SourceLagTest::readsOld).map(Case::name)).isEmpty();
    assertThat(unaware.get("k")).as("without sourceLag").isEqualTo("old");
  }

  private static boolean readsOld(Case each) {
    return each.caches.stream().map(cache -> cache.get("k")).toList().contains("old");
  }

  private TieredCache<String, String> cache(TestNode node, String name, Duration lag) {
    return node.caches()
        .define(name, String.class, String.class)
        .tags(key -> List.of(name))
        .localTtl(BOUND)
        .sourceLag(lag)
        .build(key -> System.nanoTime() - replicatedAt < 0 ? "old" : "new");
  }
}
