package io.l1l2.cache.internal.l2;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.l1l2.bus.LogThrottle;
import io.l1l2.bus.Reply;
import io.l1l2.bus.Request;
import io.l1l2.cache.internal.metrics.Counters;
import io.l1l2.cache.internal.model.Address;
import io.l1l2.cache.internal.model.Basis;
import io.l1l2.cache.internal.model.CacheSpec;
import io.l1l2.cache.internal.model.Entry;
import io.l1l2.cache.internal.model.Freshness;
import io.l1l2.cache.internal.model.OnMiss;
import io.micrometer.observation.Observation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends one cache's questions to Redis, as plain reads or to {@code read.lua}. */
final class RedisReads<V> implements RemoteReads<V> {
  private static final Logger log = LoggerFactory.getLogger(RedisReads.class);
  private static final Duration LEAST_FENCE_TIME = Duration.ofMinutes(1);

  // How many bytes of entries a reply of read.lua may have, among small requests and large ones.
  private static final String USUAL_ROOM = Integer.toString(Request.LARGE);
  private static final String ANY_ROOM = Integer.toString(Integer.MAX_VALUE);

  /** What {@code read.lua} is to claim on a miss, and the common arguments that say so. */
  private record Claim(String name, long millis, List<String> args, List<String> largeArgs) {}

  private final Connection redis;
  private final Freshness freshness;
  private final StoredEntries<V> entries;
  private final Fills fills;
  private final InputChecks inputChecks;
  private final Counters counters;
  private final LogThrottle failureLog;
  private final PlainReads plainReads = new PlainReads();
  private final String schema;
  private final boolean hasVersions;
  private final Claim usualLease;
  private final Claim fence;
  private final Claim nothing;

  RedisReads(
      CacheSpec<?, V> spec,
      Connection redis,
      Freshness freshness,
      StoredEntries<V> entries,
      Fills fills,
      InputChecks inputChecks,
      Counters counters) {
    this.inputChecks = inputChecks;
    this.redis = redis;
    failureLog = LogThrottle.oncePerMinute(redis.clock());
    this.freshness = freshness;
    this.entries = entries;
    this.fills = fills;
    this.counters = counters;
    schema = spec.format().fingerprint();
    hasVersions = spec.sourceVersion() != null;
    usualLease = claim(Fills.LEASE, redis.leases().leaseMillis(1));
    fence =
        claim("f", Math.max(LEAST_FENCE_TIME.toMillis(), spec.policy().loadTimeout().toMillis()));
    nothing = claim("-", 0);
  }

  @Override
  public boolean canRead(Address address) {
    return redis.canRead(address);
  }

  @Override
  public boolean expectsHits(int keys) {
    return plainReads.suit(OnMiss.LOAD, keys);
  }

  @Override
  public @Nullable Question<V> question(
      Question.Asker asker, @Nullable Entry<V> known, OnMiss onMiss, int keys, Route route) {
    if (route == Route.NONE) {
      return null; // It was counted when its time ran out.
    } else if (!canRead(asker.address())) {
      counters.count(Counters.Event.REDIS_FALLBACK);
      return null;
    }
    var question = new Question<>(asker, known, onMiss, entries, plainReads);
    if (route == Route.ANY && question.token == null && plainReads.suit(onMiss, keys)) {
      Basis confirmed = freshness.asOfLastHeartbeat(asker.basis());
      if (confirmed != null) {
        asker.rebase(confirmed);
        question.plain = true;
      }
    }
    return question;
  }

  @Override
  public void ask(
      List<Question<V>> questions, OnMiss onMiss, @Nullable Observation parent, Runnable answered) {
    Observation observation = redis.observations().startRedisCall("read", parent);
    Claim claim = claimFor(onMiss, questions.size());
    var asking = new Asking(claim, questions, observation, answered);
    List<Question<V>> plain = new ArrayList<>(questions.size());
    List<Request> scripted = new ArrayList<>();
    for (Question<V> question : questions) {
      if (question.plain) {
        plain.add(question);
      } else {
        Request request = scriptRequest(question, claim.args());
        scripted.add(request);
        asking.await(question, request);
      }
    }
    redis.scripts().plainRead().submit(plainRequests(plain, asking));
    redis.scripts().read().submit(scripted);
  }

  /**
   * Questions share a request if their entries have the same generations, and so the same shard.
   */
  private List<Request> plainRequests(List<Question<V>> questions, Asking asking) {
    if (questions.size() <= 1) {
      return questions.isEmpty() ? List.of() : List.of(plainRequest(questions, asking));
    }
    Map<List<String>, List<Question<V>>> alike = new LinkedHashMap<>();
    for (Question<V> question : questions) {
      alike
          .computeIfAbsent(
              question.asker.address().generations().keys(), first -> new ArrayList<>())
          .add(question);
    }
    int most = plainReads.entriesPerRequest();
    List<Request> requests = new ArrayList<>();
    for (List<Question<V>> group : alike.values()) {
      for (int from = 0; from < group.size(); from += most) {
        requests.add(
            plainRequest(group.subList(from, Math.min(from + most, group.size())), asking));
      }
    }
    return requests;
  }

  /** Questions that were asked together, until the last has its answer. */
  private final class Asking {
    private final Claim claim;
    private final List<Question<V>> questions;
    private final AtomicInteger unanswered;
    private final Observation observation;
    private final Runnable answered;

    Asking(Claim claim, List<Question<V>> questions, Observation observation, Runnable answered) {
      this.claim = claim;
      unanswered = new AtomicInteger(questions.size());
      this.questions = questions;
      this.observation = observation;
      this.answered = answered;
    }

    void await(Question<V> question, Request request) {
      var unused = request.reply().whenComplete((reply, failure) -> take(question, reply, failure));
    }

    void awaitPlain(List<Question<V>> some, Request request) {
      int keysEach = hasVersions ? 2 : 1;
      var unused =
          request
              .reply()
              .whenComplete(
                  (reply, failure) -> {
                    try {
                      for (int i = 0; i < some.size(); i++) {
                        receive(
                            some.get(i), reply == null ? null : reply.ofKey(i * keysEach), claim);
                      }
                    } finally {
                      answered(some.size(), failure);
                    }
                  });
    }

    private void take(Question<V> question, @Nullable Reply reply, @Nullable Throwable failure) {
      boolean askedAgain = false;
      try {
        question.take(null);
        int withheld = reply == null ? 0 : Replies.withheldBytes(reply);
        if (withheld > 0) {
          Request large = scriptRequest(question, claim.largeArgs()).asLarge().expecting(withheld);
          redis.scripts().read().submit(large);
          await(question, large);
          askedAgain = true;
        } else {
          receive(question, reply, claim);
        }
      } finally {
        if (!askedAgain) {
          answered(1, failure);
        }
      }
    }

    private void answered(int count, @Nullable Throwable failure) {
      if (unanswered.addAndGet(-count) == 0) {
        end(failure);
      }
    }

    private void end(@Nullable Throwable failure) {
      try {
        redis.observations().stop(observation, failure);
      } finally {
        var unused = inputChecks.check(questions).whenComplete((done, error) -> checked(error));
      }
    }

    /** After an error, the values that were not vouched for count as misses. */
    private void checked(@Nullable Throwable error) {
      answered.run();
      if (error != null && failureLog.allows()) {
        log.error(
            "The inputs of a derived value could not be checked (logged once a minute)", error);
      }
    }
  }

  /** A lease is renewed from its arrival, since the asker's thread may be busy for a long time. */
  private void receive(Question<V> question, @Nullable Reply reply, Claim claim) {
    question.take(reply);
    if (reply == null) {
      counters.count(Counters.Event.REDIS_FALLBACK);
      return;
    } else if (!reply.isVouchedFor()) {
      return;
    }
    Question.Asker asker = question.asker;
    Basis basis = asker.basis();
    asker.rebase(
        basis.confirmed(reply.head().seq(), question.plain ? basis.knownAt() : reply.sentAt()));
    if (!question.plain) {
      LeaseTerms granted = Replies.lease(reply, asker.address(), claim.name());
      if (granted != null && claim.name().equals(fills.leaseName())) {
        redis.leases().hold(granted, claim.millis());
      }
      asker.hold(granted == null ? null : new Lease(granted, fills));
    }
  }

  private Request plainRequest(List<Question<V>> alike, Asking asking) {
    List<String> keys = new ArrayList<>(alike.size());
    for (Question<V> question : alike) {
      Address address = question.asker.address();
      if (hasVersions) {
        // Naming the claims marks them as used, so that Redis does not evict a floor before its
        // value.
        keys.addAll(address.redisKeys());
      } else {
        keys.add(address.prefix() + address.subject());
      }
    }
    Address first = alike.get(0).asker.address();
    var common = new Request.Common(first.generations().keys(), List.of());
    Request request = plainReads.sized(Request.get(first.shard(), common, keys), alike.size());
    asking.awaitPlain(alike, request);
    return request;
  }

  private Request scriptRequest(Question<V> question, List<String> common) {
    Address address = question.asker.address();
    List<byte[]> version =
        question.token == null
            ? List.of()
            : List.of(
                question.token.getBytes(ISO_8859_1), Wire.bytes(question.replace ? "r" : "u"));
    return fills.releasingLateLease(Scripts.request(address, common, version), address);
  }

  private Claim claimFor(OnMiss onMiss, int keys) {
    long millis = redis.leases().leaseMillis(keys);
    return switch (onMiss) {
      case LOAD -> millis == usualLease.millis() ? usualLease : claim(Fills.LEASE, millis);
      case FENCE -> fence;
      case REPORT -> nothing;
    };
  }

  private Claim claim(String kind, long millis) {
    String time = Long.toString(millis);
    return new Claim(
        kind + schema,
        millis,
        List.of(schema, kind, time, USUAL_ROOM),
        List.of(schema, kind, time, ANY_ROOM));
  }
}
