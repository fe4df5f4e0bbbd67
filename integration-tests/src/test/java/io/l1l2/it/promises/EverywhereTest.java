package io.l1l2.it.promises;

import static io.l1l2.it.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.cache.FallbackWatch;
import io.l1l2.cache.Invalidation;
import io.l1l2.cache.NodeInfo;
import io.l1l2.cache.Propagation;
import io.l1l2.cache.TieredCache;
import io.l1l2.cache.TieredCaches;
import io.l1l2.cache.TieredCachesBuilder;
import io.l1l2.cache.internal.node.FleetAccess;
import io.l1l2.it.Rig;
import io.l1l2.it.Rig.TestNode;
import io.l1l2.testkit.Command;
import io.l1l2.testkit.FaultProxy;
import io.l1l2.testkit.Gate;
import io.l1l2.testkit.Interception;
import io.l1l2.testkit.Recording;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** P10: once a wait is complete, no node in the roster serves the older value. */
class EverywhereTest extends Scenario {
  private static final Duration LONG = Duration.ofSeconds(30);
  private static final Duration BRIEFLY = Duration.ofMillis(300);
  private static final Predicate<Command> RENEWAL =
      Command.script("sync").and(Command.mentioning(":n1:"));

  @ParameterizedTest
  @EnumSource
  void aNodeConfirmsOnlyOnceItHasTheChange(Write write) throws Exception {
    Member writer = named("writer");
    Member late = named("late");
    warm(late);
    HeldHeartbeat heartbeat = deafen(late.node());
    Invalidation invalidation = write.on(writer);
    eventually().until(() -> late.proxy().messageCount() > 0);
    late.proxy().heal(); // It gets the question, but has missed the hint.

    Propagation early = invalidation.awaitEverywhere(BRIEFLY);

    assertThat(early.isComplete()).isFalse();
    assertThat(early.owed()).extracting(NodeInfo::name).contains("late");
    assertThat(early.toString()).contains("late");
    assertThat(late.get()).isEqualTo(OLD);
    heartbeat.resume();
    assertAllConfirm(invalidation, "late", "writer");
    assertThat(late.get()).isEqualTo(NEW);
  }

  @Test
  void aWriteThroughAndABulkWriteCanBeAwaited() {
    Member writer = member(b -> b.nodeName("writer").shards(4));
    Member reader = member(b -> b.nodeName("reader").shards(4));
    warm(reader);
    rig.source.set(KEY, NEW);

    assertAllConfirm(
        writer.cache().writeThrough(KEY, () -> NEW).invalidation(), "reader", "writer");
    assertThat(reader.get()).isEqualTo(NEW);

    FallbackWatch<String> handle = watching(reader.cache(), NEW);
    rig.source.set(KEY, "newer");
    List<String> many = new ArrayList<>(keys(500));
    many.add(KEY);
    assertAllConfirm(writer.cache().invalidateAll(many), "reader", "writer");
    assertThat(handle.get()).isEqualTo("newer");
  }

  @Test
  void aQueuedWriteIsAwaitedUntilRedisHasIt() throws Exception {
    Member writer = named("writer");
    Member reader = named("reader");
    warm(reader);
    refuseScripts();
    Invalidation queued = Write.INVALIDATE.on(writer);
    assertThat(queued.isAcknowledged()).isFalse();

    assertThat(queued.awaitEverywhere(BRIEFLY).isComplete()).isFalse();
    acceptScripts();

    assertThat(queued.awaitEverywhere(LONG).isComplete()).isTrue();
    assertThat(reader.get()).isEqualTo(NEW);
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "PUT")
  void aHandleThatIsReloadingHoldsItsNodeBackPastItsLocalTtl(Write write) throws Exception {
    Member writer = named("writer");
    FallbackWatch<String> handle = watching(briefCacheOf(node(b -> b.nodeName("flags"))), OLD);
    awaitListedWith("flags", writer, BRIEFLY.multipliedBy(2));
    Gate reload = rig.closing(rig.source.pauseNextLoad(KEY));
    Invalidation invalidation = write.on(writer);

    Propagation early = invalidation.awaitEverywhere(BRIEFLY.multipliedBy(4));

    assertThat(handle.get()).isEqualTo(OLD);
    assertThat(early.owed()).extracting(NodeInfo::name).containsExactly("flags");
    assertThat(early.isComplete()).isFalse();
    reload.open();
    assertAllConfirm(invalidation, "flags", "writer");
    assertThat(handle.get()).isEqualTo(NEW);
  }

  @Test
  void aHandleOfAnotherKeyWhoseSourceFailsHoldsNobodyBack() {
    Member writer = named("writer");
    FallbackWatch<String> broken =
        writer
            .node()
            .caches()
            .define("broken", String.class, String.class)
            .build(
                key -> {
                  throw new IllegalStateException("down");
                })
            .watch(KEY, "fallback");
    broken.awaitFirstValue(LONG);

    assertAllConfirm(Write.INVALIDATE.on(writer), "writer");
    assertThat(broken.isConfirmed()).isFalse();
  }

  @Test
  void aHandleOfADerivedValueIsWaitedFor() throws Exception {
    Member writer = named("writer");
    Member reader = named("reader");
    FallbackWatch<String> handle = watching(derivedOn(reader, reader::get), OLD);
    Gate reload = rig.closing(rig.source.pauseNextLoad(KEY));
    Invalidation invalidation = Write.INVALIDATE.on(writer);

    assertThat(invalidation.awaitEverywhere(BRIEFLY).isComplete()).isFalse();
    reload.open();

    assertAllConfirm(invalidation, "reader", "writer");
    assertThat(handle.get()).isEqualTo(NEW);
  }

  @Test
  void aValueWithMoreInputsThanAreTrackedEndsToo() {
    Member writer = named("writer");
    Member reader = named("reader");
    TieredCache<String, String> derived =
        derivedOn(
            reader,
            () -> {
              keys(300).forEach(reader.cache()::get);
              return reader.get();
            });
    assertThat(derived.get(KEY)).isEqualTo(OLD);

    assertAllConfirm(Write.INVALIDATE.on(writer), "reader", "writer");

    assertThat(derived.get(KEY)).isEqualTo(NEW);
  }

  @Test
  void aValueMadeFromAHandleThatWasStillReloadingEndsToo() throws Exception {
    Member writer = named("writer");
    Member reader = named("reader");
    FallbackWatch<String> handle = watching(reader.cache(), OLD);
    TieredCache<String, String> derived = derivedOn(reader, handle::get);
    Gate reload = rig.closing(rig.source.pauseNextLoad(KEY));
    Invalidation invalidation = Write.INVALIDATE.on(writer);
    long messages = writer.proxy().messageCount();
    Future<Propagation> wait = rig.inBackground(() -> invalidation.awaitEverywhere(LONG));
    reload.awaitArrival();
    eventually().until(() -> writer.proxy().messageCount() >= messages + 5); // It has asked twice.
    assertThat(derived.get(KEY)).isEqualTo(OLD);

    reload.open();

    assertThat(wait.get().isComplete()).isTrue();
    assertThat(derived.get(KEY)).isEqualTo(NEW);
  }

  @Test
  void aValueAtTheEndOfAChainOfHandlesEndsToo() throws Exception {
    Member writer = named("writer");
    Member reader = named("reader");
    FallbackWatch<String> first = watching(reader.cache(), OLD);
    Gate secondReload = rig.closing(new Gate());
    TieredCache<String, String> middle =
        reader
            .node()
            .caches()
            .define("middle", String.class, String.class)
            .localOnly()
            .build(
                key -> {
                  String value = first.get();
                  if (value.equals(NEW)) {
                    secondReload.pass();
                  }
                  return value;
                });
    TieredCache<String, String> last = derivedOn(reader, watching(middle, OLD)::get);
    Gate firstReload = rig.closing(rig.source.pauseNextLoad(KEY));
    Invalidation invalidation = Write.INVALIDATE.on(writer);
    long messages = writer.proxy().messageCount();
    Future<Propagation> wait = rig.inBackground(() -> invalidation.awaitEverywhere(LONG));
    firstReload.awaitArrival();
    eventually().until(() -> writer.proxy().messageCount() >= messages + 5); // It has asked twice.
    firstReload.open();
    secondReload.awaitArrival();
    assertThat(last.get(KEY)).isEqualTo(OLD);

    secondReload.open();

    assertThat(wait.get().isComplete()).isTrue();
    assertThat(last.get(KEY)).isEqualTo(NEW);
  }

  @Test
  void aLoadFromBeforeTheWriteDoesNotTakeAHandleBack() {
    Member writer = named("writer");
    Member reader = named("reader");
    Gate firstLoad = rig.closing(rig.source.pauseNextLoad(KEY));
    reader.node().advance(Duration.ofMillis(1));
    HeldHeartbeat heartbeat = holdHeartbeat(reader.node());
    reader.node().advance(Duration.ofMillis(1));
    for (int i = 0;
        i < 10;
        i++) { // Hits in L2, so that the handle reads plainly, as of the heartbeat.
      writer.cache().put("other" + i, "x");
      assertThat(reader.cache().get("other" + i)).isEqualTo("x");
    }
    FallbackWatch<String> handle = reader.cache().watch(KEY, "fallback");
    firstLoad.awaitArrival();
    assertAllConfirm(Write.PUT.on(writer), "reader", "writer");
    assertThat(handle.get()).isEqualTo(NEW);
    Gate nextLoad = rig.closing(rig.source.pauseNextLoad(KEY));
    writer.cache().invalidate(KEY);
    nextLoad.awaitArrival();
    long loads = reader.cache().stats().loads();

    firstLoad.open();

    eventually().until(() -> reader.cache().stats().loads() > loads);
    eventually().during(BRIEFLY).until(() -> handle.get().equals(NEW));
    heartbeat.resume();
  }

  @Test
  void theLateReplyToAnEarlierPutDoesNotTakeAHandleBack() throws Exception {
    Member writer = named("writer");
    Member reader = named("reader");
    FallbackWatch<String> handle = watching(reader.cache(), OLD);
    writer.cache().put("other", "loads the script");
    Interception reply = reader.proxy().holdReply(Command.script("put"));
    Future<Invalidation> put = rig.inBackground(() -> reader.cache().put(KEY, "earlier"));
    reply.awaitHeld();
    assertAllConfirm(Write.INVALIDATE.on(writer), "reader", "writer");
    assertThat(handle.get()).isEqualTo(NEW);
    Gate nextLoad = rig.closing(rig.source.pauseNextLoad(KEY));
    writer.cache().invalidate(KEY);
    nextLoad.awaitArrival();
    rig.closing(rig.source.pauseNextLoad(KEY)); // The put's end may start another load.

    reply.release();

    assertThat(put.get().isAcknowledged()).isTrue();
    assertThat(handle.get()).isEqualTo(NEW);
  }

  @Test
  void aHandleThatIsOpenedAfterAClearDoesNotStartWithTheClearedValue() {
    Member writer = named("writer");
    Member reader = named("reader");
    warm(reader);
    rig.closing(rig.source.pauseNextLoad(KEY));
    assertAllConfirm(Write.TAG.on(writer), "reader", "writer");

    assertThat(reader.cache().watch(KEY, "fallback").get()).isEqualTo("fallback");
  }

  @Test
  void aCutOffNodeIsOwedUntilItsLocalTtlHasPassed() {
    Member writer = named("writer");
    TestNode cutOff = rig.node(b -> b.nodeName("cut off").redisTimeout(Duration.ofSeconds(1)));
    TieredCache<String, String> cache =
        cutOff.define().localTtl(Duration.ofSeconds(2)).build(rig.source);
    assertThat(cache.get(KEY)).isEqualTo(OLD);
    awaitListedWith("cut off", writer, Duration.ofSeconds(2));
    cutOff.proxy().blackHole();
    Invalidation invalidation = Write.INVALIDATE.on(writer);

    assertThat(invalidation.awaitEverywhere(BRIEFLY).owed())
        .extracting(NodeInfo::name)
        .contains("cut off");
    Propagation result = invalidation.awaitEverywhere(LONG);

    assertThat(result.isComplete()).isTrue();
    assertThat(result.waitedOut()).extracting(NodeInfo::name).containsExactly("cut off");
    assertThat(cache.get(KEY)).isEqualTo(NEW);
    cutOff.proxy().heal();
  }

  @Test
  void aNodeWhoseLineRedisHasEvictedIsStillWaitedFor() {
    Member writer = named("writer");
    Member late = named("late");
    warm(late);
    HeldHeartbeat heartbeat = deafen(late.node());
    redisKeys("n1:*").forEach(key -> rig.redis().call("DEL", key));

    assertThat(Write.INVALIDATE.on(writer).awaitEverywhere(BRIEFLY).isComplete()).isFalse();

    assertThat(late.get()).isEqualTo(OLD);
    heartbeat.resume();
  }

  @Test
  void aNodeTrustsNoLongerThanTheRosterSays() {
    Member member = member(ownClient(IMPATIENT));
    refuseScripts();
    TieredCache<String, String> patient =
        member
            .node()
            .caches()
            .define("patient", String.class, String.class)
            .localTtl(Duration.ofMinutes(5))
            .build(rig.source);
    assertThat(patient.get(KEY)).isEqualTo(OLD);
    rig.source.set(KEY, NEW);

    member.node().advance(PAST_LOCAL_TTL);

    assertThat(patient.get(KEY)).isEqualTo(NEW);
    acceptScripts();
  }

  @Test
  void nodesThatAreNotBackAfterRedisHasLostTheRosterAreWaitedOut() {
    Duration localTtl = Duration.ofSeconds(2);
    TieredCache<String, String> writer =
        rig.node(b -> b.nodeName("writer")).define().localTtl(localTtl).build(rig.source);
    TestNode away = rig.node(b -> b.nodeName("away").redisTimeout(BRIEFLY));
    TieredCache<String, String> cache = away.define().localTtl(localTtl).build(rig.source);
    // It allows the others two of its own heartbeats to renew their lines.
    Member asker = member(b -> FleetAccess.unlisted(b).heartbeat(Duration.ofSeconds(1)));
    awaitListedWith("writer", asker, localTtl);
    awaitListedWith("away", asker, localTtl);
    away.proxy().refuse();
    away.proxy().cut();
    rig.redis().call("FLUSHALL");
    assertThat(cache.get(KEY)).isEqualTo(OLD);
    rig.source.set(KEY, NEW);

    Invalidation byListed = writer.invalidate(KEY);
    Invalidation byUnlisted = asker.cache().invalidate(KEY);
    Future<Propagation> ofUnlisted = rig.inBackground(() -> byUnlisted.awaitEverywhere(LONG));
    Propagation result = byListed.awaitEverywhere(LONG);

    assertThat(cache.get(KEY)).isEqualTo(NEW);
    assertThat(result.isComplete()).isTrue();
    assertThat(result.waitedOut()).extracting(NodeInfo::name).containsExactly("(unlisted nodes)");
    assertThat(ofUnlisted)
        .succeedsWithin(LONG)
        .satisfies(other -> assertThat(other.waitedOut()).hasSize(1));
    assertThat(asker.node().caches().nodes()).extracting(NodeInfo::name).containsExactly("writer");
  }

  @Test
  void aRenewalThatRunsLateDoesNotShortenTheWaitForItsNode() {
    Member asker = named("asker");
    TestNode node = node(IMPATIENT.andThen(b -> b.nodeName("patient")));
    Interception late = node.proxy().holdRequest(RENEWAL);
    late.awaitHeld();
    var unused = node.define().localTtl(Duration.ofMinutes(5)).build(rig.source);
    awaitListedWith("patient", asker, Duration.ofMinutes(5));
    Interception next = node.proxy().holdRequest(RENEWAL);
    next.awaitHeld();

    late.release();
    late.awaitReply();

    assertThat(asker.node().caches().nodes())
        .extracting(NodeInfo::localTtl)
        .contains(Duration.ofMinutes(5));
    next.release();
  }

  @Test
  void aNodeThatNeverHeardOfItsListingTrustsNoLongerThanItSays() throws Exception {
    Member asker = named("asker");
    FaultProxy proxy = rig.service();
    Interception listing = proxy.holdReply(RENEWAL);
    var clock = new AtomicLong();
    TieredCachesBuilder builder =
        TieredCaches.builder().redis(proxy.uri()).namespace(Rig.NAMESPACE).nodeName("unaware");
    Future<TieredCaches> starting = rig.inBackground(builder.clock(clock::get)::build);
    listing.awaitHeld();
    proxy.refuse();
    proxy.cut();
    TieredCache<String, String> cache =
        rig.closing(starting.get())
            .define(Rig.CACHE, String.class, String.class)
            .localTtl(Duration.ofMinutes(5))
            .build(rig.source);
    awaitListedWith("unaware", asker, Duration.ofSeconds(5));
    assertThat(cache.get(KEY)).isEqualTo(OLD);
    rig.source.set(KEY, NEW);

    clock.addAndGet(PAST_LOCAL_TTL.toNanos());

    assertThat(cache.get(KEY)).isEqualTo(NEW);
  }

  @Test
  void anInterruptEndsTheWaitAndIsKept() {
    Member writer = named("writer");
    deafen(named("late").node());
    Invalidation invalidation = Write.INVALIDATE.on(writer);

    Thread.currentThread().interrupt();
    Propagation result = invalidation.awaitEverywhere(ChronoUnit.FOREVER.getDuration());

    assertThat(Thread.interrupted()).isTrue();
    assertThat(result.isComplete()).isFalse();
  }

  @Test
  void aWriteThatDoesNotAskSendsNothingMore() {
    Member writer = named("writer");
    try (Recording sent = writer.proxy().record()) {
      Write.INVALIDATE.acknowledgedOn(writer);
      assertThat(sent.commands())
          .noneMatch(Command.script("fleet"))
          .filteredOn(Command.script("invalidate"))
          .hasSize(1);
    }
  }

  @Test
  void aLocalOnlyNodeWaitsForItsOwnHandles() {
    TieredCache<String, String> cache =
        rig.closing(TieredCaches.builder().localOnly().build())
            .define("c", String.class, String.class)
            .build(rig.source);
    FallbackWatch<String> handle = watching(cache, OLD);
    Gate reload = rig.closing(rig.source.pauseNextLoad(KEY));
    rig.source.set(KEY, NEW);
    Invalidation invalidation = cache.invalidate(KEY);

    assertThat(invalidation.awaitEverywhere(BRIEFLY).isComplete()).isFalse();
    reload.open();

    assertThat(invalidation.awaitEverywhere(LONG).isComplete()).isTrue();
    assertThat(handle.get()).isEqualTo(NEW);
  }

  private Member named(String name) {
    return member(builder -> builder.nodeName(name));
  }

  private TieredCache<String, String> briefCacheOf(TestNode node) {
    return node.define()
        .tags(key -> List.of(TAG))
        .localTtl(BRIEFLY.multipliedBy(2))
        .build(rig.source);
  }

  private static TieredCache<String, String> derivedOn(Member member, Supplier<String> inputs) {
    return member
        .node()
        .caches()
        .define("derived", String.class, String.class)
        .build(key -> inputs.get());
  }

  private static FallbackWatch<String> watching(
      TieredCache<String, String> cache, String expected) {
    FallbackWatch<String> handle = cache.watch(KEY, "fallback");
    eventually().until(() -> handle.isConfirmed() && handle.get().equals(expected));
    return handle;
  }

  private static void awaitListedWith(String name, Member asker, Duration localTtl) {
    eventually()
        .until(
            () ->
                asker.node().caches().nodes().stream()
                    .anyMatch(
                        node -> node.name().equals(name) && node.localTtl().equals(localTtl)));
  }

  private static void assertAllConfirm(Invalidation invalidation, String... names) {
    Propagation result = invalidation.awaitEverywhere(LONG);
    assertThat(result.confirmed()).extracting(NodeInfo::name).containsExactly(names);
    assertThat(result.isComplete()).isTrue();
  }
}
