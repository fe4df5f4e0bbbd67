package io.l1l2.cache.internal.fleet;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.l1l2.bus.InvalidationBus;
import io.l1l2.bus.NodeClock;
import io.l1l2.bus.Presence;
import io.l1l2.cache.NodeInfo;
import io.l1l2.cache.Propagation;
import io.l1l2.cache.internal.concurrent.Lifecycle;
import io.l1l2.cache.internal.l2.InvalidationRequest;
import io.l1l2.cache.internal.l2.Outcome;
import io.l1l2.cache.internal.l2.RedisLink;
import io.l1l2.cache.internal.model.Doubts;
import io.l1l2.cache.internal.model.FleetTerms;
import io.l1l2.cache.internal.model.NodeSettings;
import io.l1l2.cache.internal.model.Settings;
import io.l1l2.cache.internal.model.Times;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** The fleet of a node that has Redis. It asks the other nodes, and answers them. */
public final class RedisFleet implements Fleet {
  private static final long REPLAY_POLL = MILLISECONDS.toNanos(10);

  private final RedisLink link;
  private final InvalidationBus bus;
  private final NodeSettings settings;
  private final LocalCaches caches;
  private final Executor workers;
  private final NodeClock clock;
  private final Lifecycle lifecycle;
  private final LongAdder foreignData;
  private final Listing listing;
  private final Correspondence letters;
  private final Confirmer confirmer;

  /** Call it before the link starts, so that the first heartbeat lists the node. */
  public RedisFleet(
      RedisLink link,
      NodeSettings settings,
      LocalCaches caches,
      Settlings settlings,
      FleetTerms terms,
      Doubts doubts,
      Executor workers,
      NodeClock clock,
      Lifecycle lifecycle,
      LongAdder foreignData) {
    this.link = link;
    this.settings = settings;
    this.caches = caches;
    this.workers = workers;
    this.clock = clock;
    this.lifecycle = lifecycle;
    this.foreignData = foreignData;
    bus = link.bus();
    listing = new Listing(bus, settings, terms, doubts, clock);
    letters = new Correspondence(bus.mail());
    confirmer = new Confirmer(bus, settings.shards(), settlings, letters, workers);
    bus.mail().receiveWith(this::receive);
    if (settings.listed()) {
      bus.presence().join(listing);
    } else {
      bus.mail().ignoreBroadcasts();
    }
  }

  private void receive(String text) {
    try {
      Letter letter = Letter.parse(text);
      switch (letter.kind()) {
        case CONFIRM -> confirmer.confirm(letter);
        // A key's codec must not run on Redisson's threads.
        case INSPECT ->
            workers.execute(
                () ->
                    letters.answer(
                        letter, Letter.Kind.ANSWER, caches.holding(letter.body()).text()));
        case SWITCHED -> {
          var unused = listing.renewNow();
        }
        case NOT_YET, ANSWER -> letters.received(letter);
        case UNKNOWN -> {}
      }
    } catch (IllegalArgumentException malformed) {
      foreignData.increment();
    }
  }

  @Override
  public void defined(Duration localTtl) {
    if (settings.listed()) {
      listing.defined(localTtl);
    }
  }

  @Override
  public List<NodeInfo> nodes() {
    lifecycle.ensureOpen();
    return answerOf(roster()).stream().filter(line -> !Member.isStandIn(line)).toList();
  }

  private CompletableFuture<List<NodeInfo>> roster() {
    return bus.noticeboard()
        .roster()
        .thenApply(
            lines -> {
              long records = IntStream.range(0, settings.shards()).mapToLong(link::latestSeq).sum();
              return lines.stream()
                  .flatMap(line -> Member.of(line, records).stream())
                  .sorted(Comparator.comparing(NodeInfo::name).thenComparing(NodeInfo::id))
                  .toList();
            });
  }

  @Override
  public Propagation await(Outcome outcome, List<InvalidationRequest> requests, Duration timeout) {
    long deadline = deadlineAfter(timeout);
    while (!outcome.isAcknowledged() && requests.stream().anyMatch(link::isQueued)) {
      if (deadline - clock.real() <= 0
          || lifecycle.isClosed()
          || Thread.currentThread().isInterrupted()) {
        return new Progress(false, List.of(), List.of(), List.of());
      }
      LockSupport.parkNanos(REPLAY_POLL);
    }
    String receipt = outcome.receipt().or(() -> Outcome.acknowledged().receipt()).orElseThrow();
    try (var question =
        letters.question(Letter.Kind.CONFIRM, Changes.of(receipt, requests).text())) {
      long relistingTime = Presence.RENEWAL.plus(settings.heartbeat().multipliedBy(2)).toNanos();
      var call =
          new RollCall(
              question,
              () -> roster().thenApply(Member::toWaitFor),
              settings.listed() ? bus.mail().address() : null,
              relistingTime,
              clock);
      try {
        call.run(deadline, lifecycle);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
      return call.result();
    }
  }

  /** What each node in the roster has of a subject; empty for one that did not answer in time. */
  public Map<NodeInfo, Optional<Holding>> holdings(String subject, Duration timeout)
      throws InterruptedException {
    long deadline = deadlineAfter(timeout);
    List<NodeInfo> nodes = nodes();
    Map<String, Holding> byId = new HashMap<>();
    try (var question = letters.question(Letter.Kind.INSPECT, subject)) {
      long askAt = clock.real();
      while (!nodes.stream().allMatch(node -> byId.containsKey(node.id()))
          && deadline - clock.real() > 0) {
        if (clock.real() - askAt >= 0) {
          var unused = answerOf(question.send());
          askAt = clock.real() + Correspondence.ASK_EVERY;
        }
        Letter answer =
            question.answers.poll(Times.earlier(askAt, deadline) - clock.real(), NANOSECONDS);
        if (answer == null) {
          continue;
        }
        try {
          byId.put(answer.from(), Holding.parse(answer.body()));
        } catch (IllegalArgumentException malformed) {
          foreignData.increment();
        }
      }
    }
    Map<NodeInfo, Optional<Holding>> all = new LinkedHashMap<>();
    nodes.forEach(node -> all.put(node, Optional.ofNullable(byId.get(node.id()))));
    return all;
  }

  /** Has every node bypass a cache for so long, or for zero no more. */
  public void bypass(String escapedCache, Duration time) {
    lifecycle.ensureOpen();
    var unused =
        answerOf(bus.noticeboard().setSwitch(Listing.switchOf(escapedCache), time.toMillis()));
    try (var news = letters.question(Letter.Kind.SWITCHED, "")) {
      // A node that misses this finds the switch when it next renews its line.
      var unusedNews = news.send();
    }
  }

  /** How long each bypassed cache, by its escaped name, still is. */
  public SortedMap<String, Duration> bypasses() {
    lifecycle.ensureOpen();
    SortedMap<String, Duration> left = new TreeMap<>();
    answerOf(bus.noticeboard().switches())
        .forEach(on -> left.put(Listing.cacheOf(on), Duration.ofMillis(on.leftMillis())));
    return left;
  }

  private long deadlineAfter(Duration timeout) {
    return clock.real()
        + Math.max(0, Math.min(NANOSECONDS.convert(timeout), Settings.LONGEST.toNanos()));
  }

  private <T> T answerOf(CompletableFuture<T> request) {
    try {
      return request.join();
    } catch (CompletionException e) {
      throw new IllegalStateException(
          "Redis did not answer for namespace '" + settings.namespace() + "'", e.getCause());
    }
  }
}
