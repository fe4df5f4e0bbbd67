package io.l1l2.it.hot;

import static io.l1l2.it.Rig.eventually;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.cache.TieredCache;
import io.l1l2.it.Rig;
import io.l1l2.testkit.Gate;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class AuditTest {
  private static final Duration BOUND = ofMillis(300);

  @RegisterExtension final Rig rig = new Rig();

  @Test
  void aWriteThatForgotToInvalidateIsCountedAfterTheBound() {
    var node = new Probe(rig);
    TieredCache<String, String> cache = audited(node);
    rig.source.set("k", "new");
    long start = System.nanoTime();

    Probe.heat(cache, "k");

    eventually().until(() -> node.meter("l1l2.audit.mismatches") == 1);
    assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(BOUND);
    assertThat(node.meter("l1l2.audits")).isEqualTo(1);
    assertThat(rig.source.loads()).isEqualTo(3);
    assertThat(cache.get("k")).isEqualTo("old");
  }

  @Test
  void aWriteWhoseInvalidationIsOnItsWayIsNotCounted() {
    TieredCache<String, String> cache = audited(new Probe(rig));
    rig.source.set("k", "new");
    Gate comparison = rig.source.pauseNextLoad("k");
    Probe.heat(cache, "k");
    comparison.awaitArrival();
    Gate recheck = rig.source.pauseNextLoad("k");
    comparison.open();
    recheck.awaitArrival();

    cache.invalidate("k");
    recheck.open();

    Probe.steadily(() -> cache.stats().auditMismatches() == 0);
  }

  @Test
  void aRightValueCostsOneLoadPerInterval() {
    TieredCache<String, String> cache = audited(new Probe(rig));

    Probe.heat(cache, "k");

    eventually().during(BOUND.multipliedBy(2)).until(() -> rig.source.loads() == 2);
    assertThat(cache.stats().audits()).isEqualTo(1);
    assertThat(cache.stats().auditMismatches()).isZero();
  }

  @Test
  void itIsOffByDefault() {
    TieredCache<String, String> cache = rig.node().cache();

    Probe.heat(cache, "k");

    assertThat(cache.stats().audits()).isZero();
  }

  private TieredCache<String, String> audited(Probe node) {
    TieredCache<String, String> cache =
        node.define().localTtl(BOUND).audit(ofHours(1)).build(rig.source);
    rig.source.set("k", "old");
    cache.get("k");
    return cache;
  }
}
