package io.l1l2.it.promises;

import static io.l1l2.testkit.Command.named;
import static io.l1l2.testkit.Command.script;
import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.cache.TieredCache;
import io.l1l2.it.Rig.TestNode;
import io.l1l2.testkit.Recording;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A node that reads 10,000 warm keys for a minute sends Redis only its heartbeats. */
class QuietNodeTest extends Scenario {
  private static final Duration MINUTE = Duration.ofMinutes(1);

  private final List<String> keys = keys(10_000);

  @Test
  void onAnInjectedClock() {
    TestNode node = ownClient(builder -> {});
    TieredCache<String, String> cache = warmed(node);
    Recording sent = node.proxy().record();
    for (int second = 0; second < MINUTE.toSeconds(); second += 2) {
      node.advance(Duration.ofSeconds(2));
      confirm(node);
      keys.forEach(cache::get);
    }
    assertOnlyHeartbeats(sent);
    assertThat(cache.stats().l1Hits()).isEqualTo(30L * keys.size());
  }

  @Test
  @Tag("soak")
  void inRealTime() {
    TestNode node = rig.node();
    TieredCache<String, String> cache = warmed(node);
    Recording sent = node.proxy().record();
    for (long start = System.nanoTime(); System.nanoTime() - start < MINUTE.toNanos(); ) {
      keys.forEach(cache::get);
      letPass(Duration.ofMillis(20));
    }
    System.out.printf(
        "A quiet minute: %d reads, %d heartbeats, %d pings%n",
        cache.stats().l1Hits(), sent.count(script("sync")), sent.count(named("PING")));
    assertOnlyHeartbeats(sent);
    assertThat(sent.count(script("sync"))).isLessThanOrEqualTo(242);
  }

  /** A second node fills Redis, so the node under test has no write of its own under way. */
  private TieredCache<String, String> warmed(TestNode node) {
    TieredCache<String, String> writer = node().define().build();
    keys.stream()
        .map(key -> writer.async().put(key, key))
        .toList()
        .forEach(CompletableFuture::join);
    TieredCache<String, String> cache = node.define().localMaximumSize(20_000).build(rig.source);
    assertThat(cache.getAll(keys)).hasSameSizeAs(keys);
    return cache;
  }

  /** Redisson pings each connection, whatever the node does. */
  private static void assertOnlyHeartbeats(Recording sent) {
    assertThat(sent.count(script("sync"))).isPositive();
    assertThat(sent.commands()).filteredOn(script("sync").or(named("PING")).negate()).isEmpty();
  }
}
