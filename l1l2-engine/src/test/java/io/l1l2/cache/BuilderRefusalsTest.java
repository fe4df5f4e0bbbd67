package io.l1l2.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import java.time.Duration;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BuilderRefusalsTest {
  private static final Duration NEGATIVE = Duration.ofSeconds(-1);

  private final TieredCaches caches = TieredCaches.builder().localOnly().build();

  record Job(String name, Thread worker) {}

  @AfterEach
  void close() {
    caches.close();
  }

  private CacheDefinition<String, String> define() {
    return caches.define("c", String.class, String.class);
  }

  private static void assertBadValue(ThrowingCallable call, String... words) {
    assertThatIllegalArgumentException().isThrownBy(call).withMessageContainingAll(words);
  }

  private static void assertContradiction(ThrowingCallable call, String... words) {
    assertThatIllegalStateException().isThrownBy(call).withMessageContainingAll(words);
  }

  @Test
  void aNodeNeedsExactlyOneModeAndWithRedisANamespace() {
    String uri = "redis://127.0.0.1";
    String modes = "exactly one of redis(uri), redisson(client) and localOnly()";

    assertContradiction(() -> TieredCaches.builder().namespace("n").build(), modes);
    assertContradiction(() -> TieredCaches.builder().redis(uri).localOnly().build(), modes);
    assertContradiction(() -> TieredCaches.builder().redis(uri).build(), "namespace(name)");
    assertContradiction(
        () -> TieredCaches.builder().localOnly().coarseClock().clock(() -> 0).build(),
        "coarseClock()",
        "clock(nanos)");
  }

  @Test
  void aNodesBadSettingIsNamedWithItsValue() {
    TieredCachesBuilder builder = TieredCaches.builder();

    assertBadValue(() -> builder.namespace(" "), "namespace", "blank");
    assertBadValue(() -> builder.namespace("n".repeat(201)), "namespace", "200", "201");
    assertBadValue(() -> builder.redisTimeout(Duration.ZERO), "redisTimeout", "PT0S");
    assertBadValue(() -> builder.heartbeat(NEGATIVE), "heartbeat", "PT-1S");
    assertBadValue(() -> builder.leaseTime(Duration.ofMillis(299)), "leaseTime", "PT0.299S");
    assertBadValue(() -> builder.shards(12), "shards", "power of two", "12");
    assertBadValue(() -> builder.shards(512), "shards", "256", "512");
    assertBadValue(() -> builder.logLength(15), "logLength", "15");
    assertBadValue(() -> builder.maxQueuedInvalidations(0), "maxQueuedInvalidations", "is 0");
    assertThatNullPointerException()
        .isThrownBy(() -> builder.heartbeat(null))
        .withMessage("heartbeat");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "http://user:s3cret@127.0.0.1",
        "redis://user:s3cret@127.0.0.1:70000",
        "redis://user:s3cret@127.0.0.1/first",
        "redis://user:s3cret@127.0.0.1:1,127.0.0.1:2",
        "redis-sentinel://user:s3cret@127.0.0.1",
        "redis-cluster://user:s3cret@127.0.0.1/1"
      })
  void aBadUriIsRefusedWithTheRightFormsAndWithoutItsPassword(String uri) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> TieredCaches.builder().redis(uri))
        .withMessageContainingAll("Not a Redis URI", "redis://[user:password@]host")
        .withMessageNotContaining("s3cret");
  }

  @Test
  void aCachesBadSettingIsNamedWithItsValue() {
    assertBadValue(() -> caches.define("", String.class, String.class), "cache name", "blank");
    assertBadValue(() -> define().ttl(Duration.ZERO), "ttl", "PT0S");
    assertBadValue(() -> define().ttl(Duration.ofSeconds(Long.MAX_VALUE)), "ttl", "PT87600H");
    assertBadValue(() -> define().localTtl(NEGATIVE), "localTtl", "PT-1S");
    assertBadValue(() -> define().localMaximumSize(-1), "localMaximumSize", "-1");
    assertBadValue(() -> define().absentTtl(NEGATIVE), "absentTtl", "PT-1S");
    assertBadValue(() -> define().maxAbsentEntries(0), "maxAbsentEntries", "is 0");
    assertBadValue(() -> define().ttlJitter(10), "ttlJitter", "0.5", "10.0");
    assertBadValue(() -> define().ttlJitter(Double.NaN), "ttlJitter", "NaN");
    assertBadValue(() -> define().loadTimeout(Duration.ZERO), "loadTimeout", "PT0S");
    assertBadValue(() -> define().waitLimit(NEGATIVE), "waitLimit", "PT-1S");
    assertBadValue(() -> define().maxConcurrentLoads(0), "maxConcurrentLoads", "is 0");
    assertBadValue(() -> define().maxWaitingLoads(-1), "maxWaitingLoads", "-1");
    assertBadValue(() -> define().maxValueBytes(0), "maxValueBytes", "is 0");
  }

  @Test
  void aTypeThatCannotRoundTripIsRefusedAtBuildAndItsNameStaysFree() {
    assertBadValue(
        () -> caches.define("c", String.class, Job.class).build(), "Job.worker", "Thread");
    assertBadValue(() -> caches.define("c", Thread.class, String.class).build(), "Thread", "key");

    assertThat(define().build().name()).isEqualTo("c");
    assertContradiction(() -> define().build(), "already has a cache named 'c'");
  }

  @Test
  void aCachesContradictorySettingsAreRefusedAtBuild() {
    assertContradiction(
        () -> define().audit(Duration.ofMinutes(1)).build(), "'c'", "need a loader");
    assertContradiction(
        () -> define().staleIfError(Duration.ofMinutes(1)).build(),
        "staleIfError",
        "PT1M",
        "PT10M");
    assertThat(caches.caches()).isEmpty();
  }

  @Test
  void aBuiltCacheKeepsItsPolicy() {
    var definition = define().ttl(Duration.ofSeconds(7));
    CachePolicy policy = definition.build().policy();

    definition.ttl(Duration.ofHours(1));

    assertThat(policy.ttl()).hasSeconds(7);
    assertThat(policy.absentTtl()).hasSeconds(7);
  }

  @Test
  void theDefaultsAreFinite() {
    assertThat(define().build().policy())
        .returns(Duration.ofMinutes(10), CachePolicy::ttl)
        .returns(Duration.ofSeconds(5), CachePolicy::localTtl)
        .returns(Duration.ofSeconds(30), CachePolicy::absentTtl)
        .returns(0.1, CachePolicy::ttlJitter)
        .returns(Duration.ofSeconds(10), CachePolicy::loadTimeout)
        .returns(Duration.ofSeconds(10), CachePolicy::waitLimit)
        .returns(64, CachePolicy::maxConcurrentLoads)
        .returns(10_000, CachePolicy::maxWaitingLoads);
  }
}
