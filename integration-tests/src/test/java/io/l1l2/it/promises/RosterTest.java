package io.l1l2.it.promises;

import static io.l1l2.it.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.l1l2.cache.CacheStats;
import io.l1l2.cache.FallbackWatch;
import io.l1l2.cache.LoadRejectedException;
import io.l1l2.cache.NodeInfo;
import io.l1l2.cache.Read;
import io.l1l2.cache.TieredCache;
import io.l1l2.cache.TieredCaches;
import io.l1l2.cache.internal.fleet.Holding;
import io.l1l2.cache.internal.node.FleetAccess;
import io.l1l2.it.Rig;
import io.l1l2.it.Rig.TestNode;
import io.l1l2.testkit.Command;
import io.l1l2.testkit.Interception;
import io.l1l2.testkit.Recording;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/** The roster, who wrote a change, what each node holds, and the switch that bypasses a cache. */
class RosterTest extends Scenario {
  private static final Duration LONG = Duration.ofSeconds(30);

  @Test
  void aNodeIsListedOnceItIsBuiltAndUntilItIsClosed() {
    TieredCaches first = node().caches();
    TieredCaches second = node(b -> b.nodeName("pod \u001b[2J\n7")).caches();

    assertThat(first.nodes())
        .extracting(NodeInfo::name)
        .hasSize(2)
        .contains("pod %1B[2J%0A7")
        .anyMatch(name -> name.matches(".+:" + ProcessHandle.current().pid()));
    assertThat(first.nodes())
        .allSatisfy(node -> assertThat(node.version()).matches("\\d+\\.\\d+\\.\\d+.*"));
    second.close();
    assertThat(first.nodes()).hasSize(1);
  }

  @Test
  void aRenewalThatRunsAfterTheCloseDoesNotListTheNodeAgain() {
    TieredCaches other = node().caches();
    TestNode closing = node();
    Interception renewal =
        closing.proxy().holdRequest(Command.script("sync").and(Command.mentioning(":n1:")));
    renewal.awaitHeld();
    closing.caches().close();

    renewal.release();
    renewal.awaitReply();

    assertThat(other.nodes()).hasSize(1);
  }

  @Test
  void aSilentNodeFallsBehindAndThenAgesOut() {
    Member writer = member(b -> b.nodeName("writer"));
    TestNode silent = node(b -> b.nodeName("silent"));
    eventually().until(() -> nodeOn(writer, "silent").changesBehind() == 0);
    deafen(silent);
    keys(7).forEach(writer.cache()::invalidate);

    eventually()
        .until(
            () ->
                nodeOn(writer, "writer").changesBehind() == 0
                    && nodeOn(writer, "silent").sinceContact().toMillis() > 200);
    assertThat(nodeOn(writer, "silent").changesBehind()).isEqualTo(7);

    String id = nodeOn(writer, "silent").id();
    for (String key : redisKeys("n1:*")) {
      rig.redis()
          .call(
              "EVAL",
              """
          local aged = string.gsub(redis.call('GET', KEYS[1]), '(%d+)( %d+ ' .. ARGV[1] .. ')',
            function(at, rest) return string.format('%d', at - 60000) .. rest end)
          return redis.call('SET', KEYS[1], aged, 'KEEPTTL')""",
              "1",
              key,
              id);
    }
    assertThat(writer.node().caches().nodes()).extracting(NodeInfo::name).containsExactly("writer");
  }

  @Test
  void theRosterComesBackAfterAFlushWithNoRequestOfItsOwn() {
    TestNode node = node();
    TieredCaches asker = node(FleetAccess::unlisted).caches();
    try (Recording sent = node.proxy().record()) {
      rig.redis().call("FLUSHALL");

      eventually().until(() -> asker.nodes().size() == 1);
      assertThat(sent.commands())
          .filteredOn(command -> command.name().startsWith("EVAL"))
          .isNotEmpty()
          .allMatch(Command.script("sync"));
    }
  }

  @Test
  void aLongerLocalTtlIsListedBeforeItsCacheIsRead() {
    TestNode node = node(b -> b.nodeName("a"));
    var unused = node.define().localTtl(Duration.ofMinutes(3)).build(rig.source);

    assertThat(node.caches().nodes())
        .extracting(NodeInfo::localTtl)
        .containsExactly(Duration.ofMinutes(3));
  }

  @Test
  void withoutRedisThereIsNoRoster() {
    TestNode node = node();
    refuseScripts();

    assertThatIllegalStateException()
        .isThrownBy(node.caches()::nodes)
        .withMessageContaining("Redis did not answer");
    acceptScripts();
  }

  @Test
  void aRecordEndsWithItsTimeAndAuthor() {
    Member writer = member(b -> b.nodeName("pod 7"));
    Member reader = member();
    warm(reader);

    Write.INVALIDATE.acknowledgedOn(writer);

    assertThat((String) rig.redis().call("LINDEX", redisKeys("log").get(0), "-1"))
        .matches("(?s).*\ne:values:k\nr::1 \\d{13} pod 7");
    eventually().until(() -> NEW.equals(reader.get()));
    assertThat(reader.node().caches().stats().foreignData()).isZero();
  }

  @Test
  void eachNodeTellsWhatItHoldsAndNothingIsLoaded() throws Exception {
    Member holder = member(b -> b.nodeName("a holder"));
    Member empty = member(b -> b.nodeName("b empty"));
    node(b -> b.nodeName("c stranger"));
    deafen(node(b -> b.nodeName("d deaf")));
    warm(holder);
    holder.node().advance(Duration.ofSeconds(2));
    CacheStats before = holder.cache().stats();

    var fleet = new FleetAccess(empty.node().caches());
    eventually()
        .untilAsserted(
            () ->
                assertThat(fleet.holdings("e:values:k", Duration.ofMillis(300)).values())
                    .extracting(holding -> holding.map(Holding::state).orElse(null))
                    .containsExactly(
                        Holding.State.CURRENT, Holding.State.EMPTY, Holding.State.UNDEFINED, null));

    Holding held =
        fleet
            .holdings("e:values:k", Duration.ofSeconds(1))
            .values()
            .iterator()
            .next()
            .orElseThrow();
    assertThat(held.ageMillis()).isEqualTo(2000);
    assertThat((String) rig.redis().call("GET", redisKeys("e:values:k").get(0)))
        .contains(held.version());
    assertThat(holder.cache().stats()).isEqualTo(before);
    assertThat(rig.source.loads()).isOne();
  }

  @Test
  void aNodeThatMissesTheQuestionIsAskedAgain() throws Exception {
    Member holder = member();
    var fleet = new FleetAccess(node(FleetAccess::unlisted).caches());
    holder.proxy().dropMessages();
    long messages = holder.proxy().messageCount();
    Future<Map<NodeInfo, Optional<Holding>>> answers =
        rig.inBackground(() -> fleet.holdings("e:values:k", LONG));
    eventually().until(() -> holder.proxy().messageCount() > messages + 1);

    holder.proxy().heal();

    assertThat(answers.get().values()).singleElement().matches(Optional::isPresent);
  }

  @Test
  void aBypassedCacheReadsTheSourceOnEveryNodeUntilItIsSwitchedBack() {
    Member running = member();
    warm(running);
    FallbackWatch<String> handle = running.cache().watch(KEY, "fallback");
    TieredCache<String, String> other =
        running.node().caches().define("other", String.class, String.class).build(rig.source);
    assertThat(other.get(KEY)).isEqualTo(OLD);
    var fleet = new FleetAccess(node().caches());
    rig.source.set(KEY, NEW); // Nobody invalidates.
    running.node().advance(Duration.ofMillis(1));

    fleet.bypass(Rig.CACHE, Duration.ofHours(1));

    eventually().until(() -> NEW.equals(running.get()) && NEW.equals(handle.get()));
    Member started = member();
    assertThat(started.cache().read(KEY).level()).isEqualTo(Read.Level.SOURCE);
    assertThat(started.cache().getAll(List.of(KEY))).containsEntry(KEY, NEW);
    assertThat(started.cache().async().get(KEY).join()).isEqualTo(NEW);
    assertThat(started.cache().lookup(KEY).isHit()).isFalse();
    assertThat(other.get(KEY)).isEqualTo(OLD);
    assertThat(fleet.bypasses()).containsOnlyKeys(Rig.CACHE);

    rig.source.set(KEY, "newer");
    running.node().advance(Duration.ofMillis(1));
    assertThat(running.cache().invalidate(KEY).isAcknowledged()).isTrue();
    fleet.bypass(Rig.CACHE, Duration.ZERO);

    eventually().until(() -> started.cache().read(KEY).level() == Read.Level.L1);
    assertThat(started.get()).isEqualTo("newer");
    assertThat(fleet.bypasses()).isEmpty();
  }

  @Test
  void aBypassEndsByItselfAlsoWithoutRedis() {
    TestNode node = node();
    TieredCache<String, String> cache =
        node.caches().define("two words", String.class, String.class).build(rig.source);
    assertThat(cache.get(KEY)).isEqualTo(OLD);

    new FleetAccess(node.caches()).bypass("two words", Duration.ofSeconds(2));
    eventually().until(() -> cache.read(KEY).level() == Read.Level.SOURCE);
    holdHeartbeat(node);

    eventually().until(() -> cache.read(KEY).level() == Read.Level.L1);
  }

  @Test
  void aBypassedCacheKeepsItsBulkhead() {
    TestNode node = node();
    TieredCache<String, String> cache =
        node.define().maxConcurrentLoads(1).maxWaitingLoads(0).build(rig.source);
    assertThat(cache.get(KEY)).isEqualTo(OLD);
    new FleetAccess(node.caches()).bypass(Rig.CACHE, LONG);
    eventually().until(() -> cache.read(KEY).level() == Read.Level.SOURCE);
    pauseLoad(new Member(node, cache));

    assertThatThrownBy(() -> cache.get(KEY)).isInstanceOf(LoadRejectedException.class);
  }

  @Test
  void aMessageThatNoNodeWroteIsCounted() {
    TestNode node = node();

    rig.redis().call("SPUBLISH", redisKeys("log").get(0) + ":m1", "hello");

    eventually().until(() -> node.caches().stats().foreignData() == 1);
  }

  private static NodeInfo nodeOn(Member asker, String name) {
    return asker.node().caches().nodes().stream()
        .filter(node -> node.name().equals(name))
        .findAny()
        .orElseThrow();
  }
}
