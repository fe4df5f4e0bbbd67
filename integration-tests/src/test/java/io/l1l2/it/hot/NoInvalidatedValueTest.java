package io.l1l2.it.hot;

import static io.l1l2.it.Rig.eventually;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.l1l2.cache.CacheDefinition;
import io.l1l2.cache.TieredCache;
import io.l1l2.cache.TieredCaches;
import io.l1l2.it.Rig;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Every feature that keeps a value around, against every kind of invalidation. The source is broken
 * first, so that a read can only fail or answer with the old value.
 */
class NoInvalidatedValueTest {
  private static final Duration LOCAL_TTL = ofSeconds(5);

  private enum Feature {
    STALE_WHILE_REVALIDATE,
    STALE_IF_ERROR,
    SOFT_TIMEOUT,
    HANDLE,
    HOT_KEY,
    MAX_AGE
  }

  @RegisterExtension final Rig rig = new Rig();
  private final List<Case> cases = new ArrayList<>();
  private final AtomicBoolean broken = new AtomicBoolean();

  @Test
  void afterTheNodesOwnInvalidation() {
    Probe reader = primed(Rig.PATIENT_TIMEOUT);

    for (Case each : cases) {
      assertThat(each.invalidateOn(reader.caches())).isTrue();
      each.assertRefused();
    }
  }

  @Test
  void afterTheNodesOwnInvalidationWithRedisUnreachable() {
    Probe reader = primed(ofSeconds(1));
    partition(reader);

    for (Case each : cases) {
      assertThat(each.invalidateOn(reader.caches())).isFalse();
      each.assertRefused();
    }
    reader.proxy().heal();
    eventually().until(() -> reader.caches().stats().shardsDown() == 0);
    cases.forEach(Case::assertRefused);
  }

  @Test
  void afterAnotherNodesInvalidationWhoseHintWasLost() {
    Probe reader = primed(Rig.PATIENT_TIMEOUT);
    TieredCaches writer = rig.node().caches();
    reader.proxy().dropMessages();

    cases.forEach(each -> assertThat(each.invalidateOn(writer)).isTrue());

    for (Case each : cases) {
      eventually().untilAsserted(each::assertRefused);
    }
    cases.forEach(Case::assertRefused);
  }

  @Test
  void pastLocalTtlOnANodeThatIsCutOff() {
    Probe reader = primed(ofSeconds(1));
    TieredCaches writer = rig.node().caches();
    partition(reader);

    cases.forEach(each -> assertThat(each.invalidateOn(writer)).isTrue());
    reader.advance(LOCAL_TTL);

    cases.forEach(Case::assertRefused);
  }

  private record Case(String name, Write write, Supplier<String> read) {
    boolean invalidateOn(TieredCaches caches) {
      return write.invalidate(caches, name);
    }

    void assertRefused() {
      assertThat(catchThrowable(read::get)).as(name).hasRootCauseMessage("The source is down");
    }
  }

  /** A node on which each case answers "old", although the source is broken. */
  private Probe primed(Duration redisTimeout) {
    var node = new Probe(rig, new AtomicLong(), builder -> builder.redisTimeout(redisTimeout));
    for (Feature feature : Feature.values()) {
      for (Write write : Write.values()) {
        String name = feature + "-" + write;
        var definition = node.caches().define(name, String.class, String.class).localTtl(LOCAL_TTL);
        Supplier<String> read = reading(feature, Write.tagged(definition, name));
        assertThat(read.get()).isEqualTo("old");
        cases.add(new Case(name, write, read));
      }
    }
    broken.set(true);
    node.advance(ofSeconds(1));
    for (Case each : cases) {
      eventually().ignoreExceptions().until(() -> "old".equals(each.read().get()));
    }
    return node;
  }

  private Supplier<String> reading(Feature feature, CacheDefinition<String, String> definition) {
    TieredCache<String, String> cache =
        (switch (feature) {
              case STALE_WHILE_REVALIDATE ->
                  definition.ttl(ofMillis(1)).staleWhileRevalidate(ofHours(1));
              case STALE_IF_ERROR -> definition.ttl(ofMillis(1)).staleIfError(ofHours(1));
              case SOFT_TIMEOUT -> definition.ttl(ofMillis(1)).softTimeout(ofMillis(1), ofHours(1));
              case HANDLE, HOT_KEY, MAX_AGE -> definition;
            })
            .build(this::load);
    if (feature == Feature.HANDLE) {
      return cache.watch("k")::get;
    }
    if (feature == Feature.HOT_KEY) {
      Probe.heat(cache, "k");
    }
    TieredCache<String, String> view =
        feature == Feature.MAX_AGE ? cache.maxAge(ofHours(1)) : cache;
    return () -> view.get("k");
  }

  private String load(String unusedKey) throws IOException, InterruptedException {
    if (broken.get()) {
      Thread.sleep(10); // Outlasts the soft timeout.
      throw new IOException("The source is down");
    }
    return "old";
  }

  private static void partition(Probe node) {
    node.proxy().refuse();
    node.proxy().cut();
    eventually().until(() -> node.caches().stats().shardsDown() == 1);
  }
}
