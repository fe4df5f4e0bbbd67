package io.l1l2.bus;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.redisson.client.RedisConnectionException;
import org.redisson.client.RedisException;
import org.redisson.client.RedisNodeNotFoundException;
import org.redisson.client.RedisTimeoutException;
import org.redisson.client.WriteRedisConnectionException;

/**
 * Lets concurrent requests for one script and lane share round trips. A request leaves at once if a
 * trip is free, and otherwise with everything else that queued meanwhile; nothing lingers.
 *
 * <p>One alarm, set for the earliest deadline, serves all requests. Deadlines use real time.
 */
final class Batcher {
  private static final int MAX_TRIPS = 2;
  private static final int MAX_REQUESTS = 256;
  private static final int MAX_BYTES = 1 << 20;

  /** How many timeouts a patient request may queue behind trips that are being answered. */
  private static final int PATIENCE = 25;

  /** An alarm that rings this late shows that the process was paused. */
  private static final long PAUSE = TimeUnit.MILLISECONDS.toNanos(10);

  private final Script script;
  private final ScriptQueue.Kind kind;
  private final Lane lane;
  private final Transport transport;
  private final BusListener listener;
  private final ScheduledExecutorService timer;
  private final long timeout;

  private final ArrayDeque<Request> queue = new ArrayDeque<>();
  private final List<Trip> trips = new ArrayList<>();
  private long alarmAt;
  private boolean alarmSet;

  private static final class Trip {
    final List<Request> requests = new ArrayList<>();
    final long startedAt = System.nanoTime();
  }

  Batcher(
      Script script,
      ScriptQueue.Kind kind,
      Lane lane,
      Transport transport,
      BusListener listener,
      ScheduledExecutorService timer,
      long timeout) {
    this.script = script;
    this.kind = kind;
    this.lane = lane;
    this.transport = transport;
    this.listener = listener;
    this.timer = timer;
    this.timeout = timeout;
  }

  void submit(List<Request> requests) {
    if (!lane.isUp() && kind != ScriptQueue.Kind.HEARTBEAT) {
      fail(requests, ScriptQueue.UNAVAILABLE);
      return;
    }
    Trip trip;
    synchronized (this) {
      long deadline = System.nanoTime() + timeout * (kind == ScriptQueue.Kind.READ ? 1 : PATIENCE);
      for (Request request : requests) {
        request.deadline = deadline;
        queue.add(request);
      }
      trip = board();
    }
    send(trip);
  }

  synchronized boolean isIdle() {
    return queue.isEmpty() && trips.isEmpty();
  }

  /** Fails every request that has no reply yet. */
  void abandon() {
    List<Request> abandoned = new ArrayList<>();
    synchronized (this) {
      trips.forEach(trip -> abandoned.addAll(trip.requests));
      trips.clear();
      abandoned.addAll(drainQueue());
    }
    fail(abandoned, ScriptQueue.UNAVAILABLE);
  }

  private @Nullable Trip board() {
    if (queue.isEmpty() || trips.size() == MAX_TRIPS) {
      return null;
    }
    Trip trip = new Trip();
    for (int bytes = 0;
        !queue.isEmpty() && trip.requests.size() < MAX_REQUESTS && bytes < MAX_BYTES; ) {
      Request request = queue.remove();
      trip.requests.add(request);
      bytes += request.bytes();
    }
    trips.add(trip);
    return trip;
  }

  private void send(@Nullable Trip first) {
    for (Trip next = first; next != null; ) {
      Trip trip = next;
      var call = transport.call(script, trip.requests, kind == ScriptQueue.Kind.HEARTBEAT);
      boolean timed;
      synchronized (this) {
        timed = call.isDone() || setAlarm();
        next = board();
      }
      var unused = call.whenComplete((replies, failure) -> land(trip, replies, failure));
      if (!timed) {
        abandon();
      }
    }
  }

  private void land(Trip trip, @Nullable List<Reply> replies, @Nullable Throwable failure) {
    if (replies == null) {
      crash(trip, failure instanceof CompletionException ? failure.getCause() : failure);
      return;
    }
    boolean inTime;
    Trip next;
    synchronized (this) {
      inTime = trips.remove(trip);
      next = board();
    }
    send(next);
    try {
      if (inTime) {
        lane.answered();
        listener.roundTrip(script.name(), System.nanoTime() - trip.startedAt, true);
      }
    } finally { // A meter registry or a logger that throws must not strand the requests.
      answer(trip, replies, inTime);
    }
  }

  private void answer(Trip trip, List<Reply> replies, boolean inTime) {
    for (int i = 0; i < replies.size(); i++) {
      Request request = trip.requests.get(i);
      if (!(inTime && request.reply.complete(replies.get(i))) && request.lateReply != null) {
        request.lateReply.accept(replies.get(i).body());
      }
    }
    if (inTime && replies.size() < trip.requests.size()) {
      submit(trip.requests.subList(replies.size(), trip.requests.size()));
    }
  }

  /** Fails a trip. If Redis is silent, what queued behind it would wait in vain and fails too. */
  private void crash(Trip trip, @Nullable Throwable cause) {
    Throwable failure = cause == null ? ScriptQueue.UNAVAILABLE : cause;
    boolean refused = isErrorReply(failure) && kind != ScriptQueue.Kind.HEARTBEAT;
    List<Request> failed = new ArrayList<>(trip.requests);
    Trip next;
    synchronized (this) {
      if (!trips.remove(trip)) {
        return;
      }
      if (!refused) {
        failed.addAll(drainQueue());
      }
      next = board();
    }
    try {
      if (refused) {
        lane.refused(script, failure);
      } else {
        lane.failed(failure);
      }
      listener.roundTrip(script.name(), System.nanoTime() - trip.startedAt, false);
    } finally {
      fail(failed, failure);
      send(next);
    }
  }

  private static boolean isErrorReply(Throwable failure) {
    return failure instanceof RedisException
        && failure.getCause() == null
        && !(failure instanceof RedisTimeoutException
            || failure instanceof RedisConnectionException
            || failure instanceof RedisNodeNotFoundException
            || failure instanceof WriteRedisConnectionException);
  }

  /** Makes sure that the alarm rings by the earliest deadline. False once the timer has stopped. */
  private boolean setAlarm() {
    long now = System.nanoTime();
    long delay = Long.MAX_VALUE;
    for (Trip trip : trips) {
      delay = Math.min(delay, trip.startedAt + timeout - now);
      for (Request request : trip.requests) {
        if (!request.reply.isDone()) {
          delay = Math.min(delay, request.deadline - now);
          break; // Requests are in the order of their deadlines.
        }
      }
    }
    if (!queue.isEmpty()) {
      delay = Math.min(delay, queue.element().deadline - now);
    }
    if (delay == Long.MAX_VALUE || (alarmSet && alarmAt - now <= delay)) {
      return !timer.isShutdown();
    }
    try {
      long at = now + delay;
      var unused = timer.schedule(() -> ring(at, true), delay, TimeUnit.NANOSECONDS);
      alarmAt = at;
      alarmSet = true;
      return true;
    } catch (RejectedExecutionException closed) {
      return false;
    }
  }

  private void ring(long at, boolean mayExcuse) {
    long now = System.nanoTime();
    if (mayExcuse && now - at > PAUSE) {
      // This process stood still, as in a garbage collection. Redis's replies may be waiting
      // unread.
      var unused =
          timer.schedule(
              () -> ring(at, false), Math.min(now - at, timeout / 2), TimeUnit.NANOSECONDS);
      return;
    }
    List<Trip> silent = new ArrayList<>();
    List<Request> overdue = new ArrayList<>();
    synchronized (this) {
      if (alarmAt == at) {
        alarmSet = false;
      }
      for (Trip trip : trips) {
        if (now - trip.startedAt >= timeout) {
          silent.add(trip);
        } else {
          trip.requests.stream().filter(r -> now - r.deadline >= 0).forEach(overdue::add);
        }
      }
      while (!queue.isEmpty() && now - queue.element().deadline >= 0) {
        overdue.add(queue.remove());
      }
    }
    if (!silent.isEmpty() || !overdue.isEmpty()) {
      var failure = new TimeoutException("No reply within " + timeout / 1_000_000 + " ms");
      silent.forEach(trip -> crash(trip, failure));
      fail(overdue, failure);
    }
    synchronized (this) {
      setAlarm();
    }
  }

  private List<Request> drainQueue() {
    List<Request> drained = new ArrayList<>(queue);
    queue.clear();
    return drained;
  }

  private static void fail(List<Request> requests, Throwable failure) {
    for (Request request : requests) {
      request.reply.completeExceptionally(failure);
    }
  }
}
