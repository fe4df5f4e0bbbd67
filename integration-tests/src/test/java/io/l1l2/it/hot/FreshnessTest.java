package io.l1l2.it.hot;

import static io.l1l2.it.Rig.eventually;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.cache.Read;
import io.l1l2.cache.TieredCache;
import io.l1l2.it.Rig;
import io.l1l2.testkit.Gate;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class FreshnessTest {
  @RegisterExtension final Rig rig = new Rig();

  @Test
  void aViewReloadsAValueThatIsTooOldForTheWholeCache() {
    var node = new Probe(rig);
    TieredCache<String, String> cache = node.define().build(rig.source);
    TieredCache<String, String> page = cache.maxAge(ofSeconds(30));
    rig.source.set("k", "1");
    assertThat(page.read("k")).isEqualTo(new Read<>("1", Read.Level.SOURCE, Duration.ZERO, false));
    rig.source.set("k", "2");

    node.advance(ofSeconds(30));
    assertThat(page.read("k")).isEqualTo(new Read<>("1", Read.Level.L1, ofSeconds(30), false));
    node.advance(ofMillis(1));
    assertThat(cache.get("k")).isEqualTo("1");
    assertThat(page.maxAge(ofHours(1)).getAll(List.of("k"))).containsEntry("k", "2");
    assertThat(cache.get("k")).isEqualTo("2");
  }

  @Test
  void ageCountsFromTheSourceReadThroughBothLevels() {
    TieredCache<String, String> a = rig.node().cache();
    TieredCache<String, String> b = rig.node().cache();
    rig.source.set("k", "1");
    rig.source.set("j", "1");
    a.getAll(List.of("k", "j"));
    long loaded = System.nanoTime();
    rig.source.set("j", "2");
    eventually().until(() -> System.nanoTime() - loaded > ofMillis(310).toNanos());

    Read<String> read = b.read("k");
    assertThat(read.level()).isEqualTo(Read.Level.L2);
    assertThat(read.age()).isGreaterThan(ofMillis(300));
    assertThat(b.maxAge(ofMillis(300)).getIfPresent("j")).isNull();
    assertThat(b.maxAge(ofMillis(300)).get("j")).isEqualTo("2");
    eventually().until(() -> "2".equals(a.get("j")));
  }

  @Test
  void aViewDoesNotTakeTheAnswerOfALoadThatBeganTooLongAgo() {
    var node = new Probe(rig);
    TieredCache<String, String> cache = node.define().build(rig.source);
    rig.source.set("k", "1");
    Gate load = rig.source.pauseNextLoad("k");
    CompletableFuture<String> early = cache.async().get("k");
    load.awaitArrival();
    rig.source.set("k", "2");
    node.advance(ofSeconds(31));

    CompletableFuture<String> late = cache.maxAge(ofSeconds(30)).async().get("k");
    load.open();

    assertThat(early.join()).isEqualTo("1");
    assertThat(late.join()).isEqualTo("2");
  }

  @Test
  void fromSourceJoinsNoLoadAndCachesNothing() {
    TieredCache<String, String> cache = new Probe(rig).define().build(rig.source);
    TieredCache<String, String> checkout = cache.fromSource();
    rig.source.set("k", "1");
    Gate load = rig.source.pauseNextLoad("k");
    CompletableFuture<String> early = cache.async().get("k");
    load.awaitArrival();
    rig.source.set("k", "2");

    assertThat(checkout.read("k"))
        .isEqualTo(new Read<>("2", Read.Level.SOURCE, Duration.ZERO, false));
    load.open();
    assertThat(early.join()).isEqualTo("1");
    assertThat(checkout.getAll(List.of("k", "absent"))).isEqualTo(Map.of("k", "2"));
    assertThat(checkout.async().get("k").join()).isEqualTo("2");
    assertThat(cache.get("k")).isEqualTo("1");
    assertThat(rig.source.loads("k")).isEqualTo(4);
  }

  @Test
  void aValueSetsItsOwnLifetimeInBothLevels() {
    var node = new Probe(rig);
    TieredCache<String, String> cache =
        node.define()
            .ttl(ofHours(1))
            .ttlJitter(0)
            .refreshAhead(false)
            .ttlFromValue(Duration::parse)
            .build(key -> key);
    assertThat(cache.read("PT0S").level()).isEqualTo(Read.Level.SOURCE);
    assertThat(cache.read("PT0S").level()).isEqualTo(Read.Level.SOURCE);
    cache.getAll(List.of("PT10M", "PT9H"));

    eventually()
        .untilAsserted(
            () -> {
              assertThat(lifeInRedis("PT10M")).isBetween(ofMinutes(9), ofMinutes(10));
              assertThat(lifeInRedis("PT9H")).isBetween(ofMinutes(59), ofHours(1));
            });
    node.advance(ofMinutes(10));
    assertThat(cache.read("PT9H").level()).isEqualTo(Read.Level.L1);
    assertThat(cache.read("PT10M").level()).isNotEqualTo(Read.Level.L1);
  }

  private Duration lifeInRedis(String key) {
    List<String> found = rig.redis().strings("KEYS", "*" + key);
    assertThat(found).hasSize(1);
    return ofMillis(rig.redis().number("PTTL", found.get(0)));
  }
}
