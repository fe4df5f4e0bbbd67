package io.l1l2.bus;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.redisson.client.RedisConnectionException;
import org.redisson.client.RedisException;
import org.redisson.client.RedisNodeNotFoundException;
import org.redisson.client.RedisTimeoutException;
import org.redisson.client.WriteRedisConnectionException;

/**
 * Lets concurrent requests of one kind for one shard share round trips. A request leaves at once if
 * no trip is under way. Otherwise it waits for company, because under load small trips cost more
 * than they save: until a trip lands, enough others have come, or a fiftieth of the timeout has
 * passed. Only a full {@link Window} holds it longer. Concurrent writes to a large fleet also wait
 * for their {@link Window#spacing}. Its timeout runs from when it leaves.
 *
 * <p>An {@link Error} may strike at any step. So a trip is listed before it has requests and until
 * all of them have been told, and {@link #recover} picks up from the list.
 */
final class Batcher {
  private static final int FULL_ENOUGH = 24;
  private static final int HOLDS_PER_TIMEOUT = 50;

  /** An alarm that rings this late shows that the process was paused. */
  private static final long PAUSE = TimeUnit.MILLISECONDS.toNanos(10);

  private final RequestQueue.Kind kind;
  private final Shard shard;
  private final Transport transport;
  private final GuardedListener listener;
  private final FailureLog failures;
  private final long timeout;
  private final NodeClock clock;

  private final Backlog backlog;
  private final Window window;
  private final Alarm alarm;
  private final List<Trip> trips = new ArrayList<>();
  private int recentSize;

  /** How many trips have landed and are telling their callers, many of whom will ask again. */
  private int answering;

  /** The most requests that were open at once since the last trip left; zero for a lone caller. */
  private int overlap;

  /** The same for the time before the last trip, whose callers are likely to come back. */
  private int expected;

  private long lastDeparture;
  private long lastCountedFailure;
  private volatile boolean closed;

  Batcher(
      RequestQueue.Kind kind,
      Shard shard,
      Transport transport,
      GuardedListener listener,
      FailureLog failures,
      ScheduledExecutorService timer,
      BusSettings settings) {
    this.kind = kind;
    this.shard = shard;
    this.transport = transport;
    this.listener = listener;
    this.failures = failures;
    timeout = settings.timeout().toNanos();
    clock = settings.clock();
    backlog = new Backlog(transport.tripBytes(), timeout * kind.patience);
    window = new Window(timeout);
    alarm = new Alarm(timer, at -> failures.guard(() -> ring(at)));
    lastCountedFailure = clock.real();
    lastDeparture = lastCountedFailure - timeout;
  }

  void submit(List<Request> requests) {
    if (closed || (!shard.breaker.isUp() && kind != RequestQueue.Kind.HEARTBEAT)) {
      fail(requests, Unavailable.FAILURE);
      return;
    }
    try {
      Trip trip;
      synchronized (this) {
        long now = clock.real();
        int open = window.load() + backlog.size();
        overlap = open == 0 ? overlap : Math.max(overlap, open + requests.size());
        backlog.add(requests, now);
        trip = board(now);
      }
      send(trip);
    } catch (Throwable error) {
      failures.report(error);
      fail(requests, error);
    }
    if (closed) {
      close();
    }
  }

  synchronized boolean isIdle() {
    return backlog.isEmpty() && trips.isEmpty();
  }

  /** Fails every request that has no reply yet, and all that come later. */
  void close() {
    List<Request> abandoned = new ArrayList<>();
    synchronized (this) {
      closed = true;
      for (Trip trip : trips) {
        var unused = arrive(trip);
        abandoned.addAll(trip.requests);
      }
      trips.clear();
      backlog.moveAllTo(abandoned);
    }
    fail(abandoned, Unavailable.FAILURE);
  }

  /** Does whatever an error has left undone. Called now and then, on the timer. */
  void recover() {
    List<Trip> stranded;
    synchronized (this) {
      if (isIdle()) {
        return;
      }
      alarm.repeatIfMissed(clock.real());
      stranded = trips.stream().filter(trip -> trip.stranded).toList();
    }
    stranded.forEach(trip -> end(trip, Unavailable.FAILURE));
    send(boardNow());
    resetAlarm();
  }

  private synchronized @Nullable Trip boardNow() {
    return board(clock.real());
  }

  /** For a trip that may have ended inside of {@link #send}, which must not recurse. */
  private synchronized void boardSoon() {
    if (!backlog.isEmpty()) {
      alarm.ringWithin(0, clock.real());
    }
  }

  private @Nullable Trip board(long now) {
    int weight = backlog.nextWeight(now);
    if (weight == 0 || !window.hasRoomFor(weight)) {
      return null;
    }
    long hold = holdFor(weight) - Math.max(0, now - lastDeparture); // `now` may predate the lock.
    if (hold > 0) {
      alarm.ringWithin(hold, now);
      return null;
    }
    alarm.ringWithin(timeout, now);
    var trip = new Trip(Math.min(backlog.size(), Window.FULL_TRIP), now, timeout);
    trips.add(trip);
    trip.weight = backlog.moveTripTo(trip.requests);
    trip.usual = window.depart(trip.weight);
    trip.underWay = true;
    lastDeparture = now;
    expected = overlap;
    overlap = 0;
    recentSize = Math.max(trip.requests.size(), recentSize * 3 / 4);
    return trip;
  }

  /** How long after the last trip the next may leave, as things stand. */
  private long holdFor(int weight) {
    long longest = timeout / HOLDS_PER_TIMEOUT;
    if (!isWorthATrip(weight)) {
      return longest;
    }
    boolean expectsMore = backlog.size() < expected && weight < Window.FULL_TRIP;
    return expectsMore ? Math.min(window.spacing(), longest) : 0;
  }

  /** A trip may overlap others, unless it would be smaller than the recent ones. */
  private boolean isWorthATrip(int weight) {
    return (window.trips() == 0 && answering == 0)
        || weight == Window.FULL_TRIP
        || (window.trips() < window.smallTrips()
            && backlog.size() >= Math.min(recentSize - 1, FULL_ENOUGH * 2 / window.smallTrips()));
  }

  private void send(@Nullable Trip first) {
    for (Trip next = first; next != null; next = boardNow()) {
      Trip trip = next;
      try {
        Transport.Sent sent = transport.send(shard, trip.requests);
        trip.line = sent.line();
        var unused =
            sent.replies()
                .whenComplete(
                    (replies, failure) -> {
                      if (replies != null) {
                        land(trip, replies);
                      } else {
                        crash(trip, failure);
                      }
                    });
      } catch (Throwable failure) {
        crash(trip, failure); // A client that was shut down throws.
      }
    }
  }

  /** Takes a trip out of the window, and tells whether it was still under way. */
  private boolean arrive(Trip trip) {
    if (!trip.underWay) {
      return false;
    }
    trip.underWay = false;
    window.arrive(trip.weight);
    return true;
  }

  private void land(Trip trip, List<Reply> replies) {
    boolean inTime = false;
    boolean counted = false;
    try {
      long now = clock.real();
      boolean asked = replies.get(0) != Reply.NOT_ASKED;
      Trip next;
      synchronized (this) {
        inTime = arrive(trip);
        if (inTime && asked) {
          boolean othersWait = backlog.nextWeight(now) == Window.FULL_TRIP;
          window.adapt(trip.weight, now - trip.startedAt, trip.usual, othersWait);
          window.heardBy(replies.get(0).audience());
        }
        counted = asked && replies.size() > 1;
        answering += counted ? 1 : 0;
        next = asked ? board(now) : null;
      }
      send(next);
      if (!asked) {
        boardSoon();
      }
      if (inTime && asked) {
        shard.breaker.answered();
        listener.roundTrip(transport.name(), now - trip.startedAt, true);
      }
      trip.answer(replies, inTime);
      if (inTime) {
        if (replies.size() < trip.requests.size()) {
          submit(trip.requests.subList(replies.size(), trip.requests.size()));
        }
        unlist(trip);
      }
    } catch (Throwable error) {
      trip.stranded |= inTime;
      failures.report(error);
    } finally {
      if (counted) {
        doneAnswering();
      }
    }
  }

  private void doneAnswering() {
    synchronized (this) {
      answering--;
    }
    failures.guard(() -> send(boardNow()));
  }

  /** Fails a trip. If Redis is silent, what queued behind it would wait in vain and fails too. */
  private void crash(Trip trip, Throwable thrown) {
    boolean inTime = false;
    try {
      Throwable cause = thrown.getCause();
      Throwable failure = thrown instanceof CompletionException && cause != null ? cause : thrown;
      boolean refused = isErrorReply(failure) && kind != RequestQueue.Kind.HEARTBEAT;
      long now = clock.real();
      boolean counts;
      synchronized (this) {
        inTime = arrive(trip);
        if (!inTime) {
          return;
        }
        // Trips that were under way together show one fault, and not several in a row.
        counts = !refused && trip.startedAt - lastCountedFailure >= 0;
        lastCountedFailure = counts ? now : lastCountedFailure;
      }
      if (failure instanceof Error) {
        failures.report(failure);
      }
      if (refused) {
        failures.guard(() -> shard.breaker.refused(transport.name(), failure));
      } else if (counts) {
        failures.guard(() -> shard.breaker.failed(failure));
      }
      listener.roundTrip(transport.name(), now - trip.startedAt, false);
      if (!refused) {
        failWaiting(backlog::moveAllTo, failure);
      }
      end(trip, failure);
      boardSoon();
    } catch (Throwable error) {
      trip.stranded |= inTime;
      failures.report(error);
    }
  }

  /** Fails the requests that {@code move} takes out of the backlog. */
  private void failWaiting(Consumer<List<Request>> move, Throwable failure) {
    var cancelled = new Trip(0, clock.real(), timeout);
    try {
      synchronized (this) {
        trips.add(cancelled);
        move.accept(cancelled.requests);
      }
      end(cancelled, failure);
    } finally {
      cancelled.stranded = true; // Nobody looks at that once it is unlisted.
    }
  }

  private void end(Trip trip, Throwable failure) {
    fail(trip.requests, failure);
    unlist(trip);
  }

  private synchronized void unlist(Trip trip) {
    trips.remove(trip);
  }

  private static boolean isErrorReply(Throwable failure) {
    return failure instanceof RedisException
        && failure.getCause() == null
        && !(failure instanceof RedisTimeoutException
            || failure instanceof RedisConnectionException
            || failure instanceof RedisNodeNotFoundException
            || failure instanceof WriteRedisConnectionException);
  }

  private void ring(long at) {
    long now = clock.real();
    List<Trip> silent = new ArrayList<>();
    synchronized (this) {
      if (!alarm.take(at)) {
        return;
      }
      for (Trip trip : trips) {
        if (now - at > PAUSE) {
          trip.excuse(now, now - at);
        }
        if (trip.underWay && trip.timeLeft(now) <= 0) {
          silent.add(trip);
        }
      }
    }
    for (Trip trip : silent) {
      TimeoutException failure = timedOut("No reply");
      Line line = trip.line;
      if (line != null) {
        line.close(failure);
      }
      crash(trip, failure);
    }
    send(boardNow());
    if (hasOverdue(now)) {
      failWaiting(overdue -> backlog.moveOverdueTo(overdue, now), timedOut("No turn"));
    }
    resetAlarm();
  }

  private synchronized boolean hasOverdue(long now) {
    return backlog.patienceLeft(now) <= 0;
  }

  private TimeoutException timedOut(String what) {
    return new TimeoutException(what + " within " + timeout / 1_000_000 + " ms");
  }

  /** Sets the alarm for the earliest deadline that is left. */
  private synchronized void resetAlarm() {
    long now = clock.real();
    long delay = backlog.patienceLeft(now);
    for (Trip trip : trips) {
      delay = trip.underWay ? Math.min(delay, trip.timeLeft(now)) : delay;
    }
    if (delay != Long.MAX_VALUE) {
      alarm.ringWithin(delay, now);
    }
  }

  private static void fail(List<Request> requests, Throwable failure) {
    for (Request request : requests) {
      request.reply.completeExceptionally(failure);
    }
  }
}
