package io.l1l2.cache;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.l1l2.bus.Reply;
import io.l1l2.bus.Request;
import io.micrometer.observation.Observation;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Drives the flights that one call owns: ask Redis, wait for other nodes' leases, load the rest.
 * Each step runs on the call's executor, never on Redisson's threads.
 */
final class Fetch<K, V> {
  private static final long FIRST_POLL = MILLISECONDS.toNanos(25);
  private static final long LONGEST_POLL = MILLISECONDS.toNanos(200);
  private static final byte[] NO_VERSION = {};

  /** One flight's question to Redis. */
  private final class Question {
    final Flight<K, V> flight;
    @Nullable Entry<V> known;
    byte[] version = NO_VERSION;
    boolean replace;
    boolean waited;
    @Nullable Reply reply;

    Question(Flight<K, V> flight, @Nullable Entry<V> entry) {
      this.flight = flight;
      if (entry != null && entry.version != Entry.NO_VERSION) {
        known = entry;
        version = Wire.bytes(Wire.token(entry.version));
        replace = !call.accepts(entry.lifetime);
      }
    }
  }

  private final CacheCore<K, V> cache;
  private final Landing<K, V> landing;
  private final Call<K, V> call;
  private long poll = FIRST_POLL;

  Fetch(CacheCore<K, V> cache, Call<K, V> call) {
    this.cache = cache;
    this.landing = cache.landing;
    this.call = call;
  }

  void start(List<Flight<K, V>> flights) {
    long delay = 0;
    if (call.onMiss == Call.OnMiss.LOAD && call.maxAge != Call.FROM_SOURCE) {
      for (Flight<K, V> flight : flights) {
        delay = Math.max(delay, cache.pacer.reserve(flight.key));
      }
    }
    Runnable begin = guarded(flights, () -> begin(flights));
    if (delay > 0) {
      cache.node.threads.after(delay, () -> call.steps.execute(begin));
    } else {
      begin.run();
    }
  }

  private void begin(List<Flight<K, V>> flights) {
    long now = cache.node.clock.getAsLong();
    RemoteTier<V> remote = call.maxAge == Call.FROM_SOURCE ? null : cache.remote;
    List<Question> questions = new ArrayList<>(flights.size());
    List<Flight<K, V>> missing = new ArrayList<>();
    for (Flight<K, V> flight : flights) {
      // The basis comes before the look at the replay queue: a writer queues, then detaches.
      flight.basis = cache.freshness.begin(flight.address, now);
      Entry<V> entry = cache.local.usable(flight.key, now);
      if (entry != null && call.accepts(entry)) {
        landing.foundLocally(flight, entry); // Another flight landed since the caller looked.
      } else if (remote != null && remote.canRead(flight.address)) {
        questions.add(new Question(flight, cache.local.peek(flight.key)));
      } else {
        missing.add(flight);
      }
    }
    if (remote == null || questions.isEmpty()) {
      load(missing);
    } else {
      ask(remote, questions, missing);
    }
  }

  /**
   * Sends the questions. Flights that are already known to be missing wait, to be loaded as one.
   */
  private void ask(RemoteTier<V> remote, List<Question> questions, List<Flight<K, V>> missing) {
    Observation observation = cache.node.observeRedis("read", call.parent);
    var wakeUp = new CompletableFuture<Void>();
    var unanswered = new AtomicInteger(questions.size());
    List<Flight<K, V>> flights = new ArrayList<>(missing);
    List<Request> requests = new ArrayList<>(questions.size());
    Runnable sort = guarded(flights, () -> sort(remote, questions, missing, wakeUp));
    for (Question question : questions) {
      Flight<K, V> flight = question.flight;
      flights.add(flight);
      flight.wakeThrough(wakeUp);
      Request request =
          remote.readRequest(
              flight.address, call.onMiss, question.version, question.replace, questions.size());
      requests.add(request);
      var unused =
          request
              .reply()
              .whenComplete(
                  (reply, failure) -> {
                    question.reply = reply;
                    if (reply != null) {
                      flight.basis = flight.begunBasis().confirmedBy(reply);
                      flight.lease =
                          remote.claimIn(reply, flight.address, call.onMiss, questions.size());
                    }
                    if (unanswered.decrementAndGet() == 0) {
                      Node.stop(observation, failure);
                      call.steps.execute(sort);
                    }
                  });
    }
    remote.read(requests);
  }

  private void sort(
      RemoteTier<V> remote,
      List<Question> questions,
      List<Flight<K, V>> missing,
      CompletableFuture<Void> wakeUp) {
    List<Question> again = new ArrayList<>();
    List<Question> busy = new ArrayList<>();
    boolean mayWait = waitLeft() > 0;
    for (Question question : questions) {
      Reply reply = question.reply;
      byte kind = reply == null ? 0 : reply.body()[0];
      if (reply != null && (kind == 'V' || kind == 'U')) {
        boolean retried = question.replace;
        if (!accept(remote, question, reply)) {
          if (mayWait || !retried) {
            again.add(question);
          } else {
            missing.add(question.flight);
          }
        }
      } else if (kind == 'B' && mayWait) {
        busy.add(question);
      } else {
        missing.add(question.flight);
      }
    }
    if (!again.isEmpty()) {
      again.addAll(busy);
      ask(remote, again, missing);
      return;
    }
    if (!busy.isEmpty()) {
      await(remote, busy, wakeUp);
    }
    load(missing);
  }

  /** Lands the value, or, if it is unreadable or too old, readies the question to replace it. */
  private boolean accept(RemoteTier<V> remote, Question question, Reply reply) {
    Entry<V> entry = remote.entryIn(reply, question.known, question.flight.begunBasis());
    if (entry != null
        && call.accepts(entry.lifetime)
        && entry.lifetime.expiresAt() - call.startedAt > 0) {
      landing.foundInRedis(question.flight, entry);
      return true;
    }
    question.version = StoredValue.rawToken(reply.body());
    question.replace = true;
    return false;
  }

  /** Asks again when a lease ends, or after a while, in case that notice is lost. */
  private void await(RemoteTier<V> remote, List<Question> busy, CompletableFuture<Void> wakeUp) {
    for (Question question : busy) {
      if (!question.waited) {
        question.waited = true;
        cache.counters.count(Counters.Event.LEASE_WAIT);
      }
    }
    cache.node.threads.after(Math.min(poll, waitLeft()), () -> wakeUp.complete(null));
    poll = Math.min(poll * 2, LONGEST_POLL);
    Runnable resume =
        () -> {
          List<Question> waiting = new ArrayList<>();
          for (Question question : busy) {
            // The callers of a detached flight are better served by the key's newest one.
            if (question.flight.detached || call.isOver()) {
              landing.abandoned(question.flight);
            } else {
              waiting.add(question);
            }
          }
          if (!waiting.isEmpty()) {
            ask(remote, waiting, new ArrayList<>());
          }
        };
    var unused =
        wakeUp.thenRunAsync(guarded(busy.stream().map(q -> q.flight).toList(), resume), call.steps);
  }

  private void load(List<Flight<K, V>> flights) {
    if (flights.isEmpty()) {
      return;
    }
    if (call.onMiss != Call.OnMiss.LOAD) {
      flights.forEach(this::aboutToLoad);
      flights.forEach(flight -> landing.missed(flight, call.onMiss));
      return;
    }

    var unused =
        cache
            .source
            .load(flights, call, () -> flights.forEach(this::aboutToLoad))
            .whenComplete(
                (loaded, failure) -> {
                  for (Flight<K, V> flight : flights) {
                    if (loaded != null) {
                      V value = loaded.values().get(flight.key);
                      guarded(List.of(flight), () -> landing.loaded(flight, value, loaded.nanos()))
                          .run();
                    } else if (failure instanceof Source.Unwanted) {
                      landing.abandoned(flight);
                    } else {
                      landing.failed(flight, failure);
                    }
                  }
                });
  }

  /** What is read from the source from now on is current now; only a lease keeps it so. */
  private void aboutToLoad(Flight<K, V> flight) {
    Basis.Cover cover = flight.lease == null ? Basis.Cover.NONE : Basis.Cover.LOG;
    flight.basis = flight.begunBasis().asOf(cache.node.clock.getAsLong(), cover);
    if (call.onMiss == Call.OnMiss.LOAD) {
      flight.loading = true;
      if (flight.detached) {
        cache.pacer.overtaken(flight.key);
      }
    }
  }

  private long waitLeft() {
    return cache.spec.policy().waitLimit().toNanos() - (System.nanoTime() - call.startedAtRealTime);
  }

  /**
   * A step that fails its flights if it throws, as users' functions may, or the node has closed.
   */
  private Runnable guarded(List<Flight<K, V>> flights, Runnable step) {
    return () -> {
      try {
        cache.node.ensureOpen();
        step.run();
      } catch (Throwable failure) {
        flights.forEach(flight -> landing.failed(flight, failure));
      }
    };
  }
}
