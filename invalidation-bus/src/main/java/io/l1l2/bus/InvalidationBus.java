package io.l1l2.bus;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.redisson.api.RedissonClient;
import org.slf4j.LoggerFactory;

/** One node's connection to the change logs of a namespace. */
public final class InvalidationBus implements AutoCloseable {
  private static final long NEVER = TimeUnit.DAYS.toNanos(365 * 50);

  /** Each attempt to connect builds a client, so after the first few they are spaced out. */
  private static final int TICKS_PER_SLOW_ATTEMPT = 8;

  private static final long RECOVERY_PERIOD = TimeUnit.MILLISECONDS.toNanos(250);

  /** What the bus has on one client. */
  private record Attachment(RedissonClient client, Commands commands, Subscriptions subscriptions) {
    void close() {
      subscriptions.close();
      commands.close();
    }
  }

  private final FailureLog failures =
      new FailureLog(LoggerFactory.getLogger(InvalidationBus.class), "The link to Redis");
  private final Connector connector;
  private final ClientWatch clientWatch;
  private final BusSettings settings;
  private final GuardedListener listener;
  private final NodeClock clock;
  private final UpkeepThread timer;
  private final UpkeepThread heartbeatThread;
  private final long createdAt;
  private final Noticeboard noticeboard;
  private final Mail mail;
  private final Presence presence;
  private final List<Shard> shards = new ArrayList<>();
  private final List<Heartbeat> heartbeats = new ArrayList<>();
  private final List<RequestQueue> queues = new CopyOnWriteArrayList<>();
  private final List<Batcher> batchers = new CopyOnWriteArrayList<>();
  private final List<Script> scripts = new CopyOnWriteArrayList<>();
  private final Set<Runnable> giveUps = ConcurrentHashMap.newKeySet();
  private volatile boolean refused;
  private long ticksUnconnected;
  private volatile boolean closed;

  /** Null until the first connection. */
  private volatile @Nullable Attachment attachment;

  /**
   * Prepares a bus; nothing is sent before {@link #start}. The caller owns the connector and both
   * executors, and stops them after {@link #close}.
   *
   * @param timer rings timeouts, so nothing may block it
   * @param heartbeatThread a single thread, which may block while connecting
   */
  public InvalidationBus(
      Connector connector,
      BusSettings settings,
      BusListener listener,
      UpkeepThread timer,
      UpkeepThread heartbeatThread) {
    this.connector = connector;
    this.settings = settings;
    clock = settings.clock();
    this.listener = new GuardedListener(listener, failures);
    clientWatch = new ClientWatch(connector, failures, clock);
    this.timer = timer;
    this.heartbeatThread = heartbeatThread;
    createdAt = clock.now();
    Keyspace keyspace = settings.keyspace();
    var syncScript =
        new ScriptTransport(Heartbeat.SYNC, true, false, this::commands, settings, this.listener);
    var sync = new ProbingSync(syncScript, this::commands, keyspace, connector.isCluster());
    for (int number = 0; number < keyspace.shards(); number++) {
      var log = new ShardLog(number, this.listener, createdAt - NEVER, syncSoon(number));
      shards.add(new Shard(keyspace, number, log, clock, connector.address()));
    }
    RequestQueue fleet = queue(Noticeboard.FLEET, RequestQueue.Kind.INVALIDATION);
    noticeboard = new Noticeboard(keyspace, fleet);
    mail = new Mail(fleet, failures);
    presence = new Presence(noticeboard, mail.address(), settings);
    for (Shard shard : shards) {
      Batcher batcher = batcher(sync, RequestQueue.Kind.HEARTBEAT, shard);
      Runnable preload = () -> scripts.forEach(script -> commands().preload(shard, script));
      batchers.add(batcher);
      heartbeats.add(
          new Heartbeat(
              shard,
              batcher,
              this.listener,
              failures,
              heartbeatThread,
              preload,
              shard.number == 0 ? presence : null));
    }
  }

  public Noticeboard noticeboard() {
    return noticeboard;
  }

  public Mail mail() {
    return mail;
  }

  public Presence presence() {
    return presence;
  }

  /** Opens the queue for a script. */
  public RequestQueue queue(Script script, RequestQueue.Kind kind) {
    scripts.add(script);
    return queue(
        large -> new ScriptTransport(script, false, large, this::commands, settings, listener),
        kind);
  }

  /** Opens a queue for {@link Request#get}, which reads strings with no script. */
  public RequestQueue plainReads() {
    return queue(large -> new PlainTransport(this::commands, large, clock), RequestQueue.Kind.READ);
  }

  /**
   * Starts the heartbeat, and waits until the bus is connected, Redis is known to be down or {@code
   * wait} has passed.
   *
   * @throws IllegalStateException for a mistake in the set-up or on the class path
   */
  public void start(Duration wait) {
    timer.repeat(RECOVERY_PERIOD, this::recover);
    long deadline = clock.real() + wait.toNanos();
    Throwable failure = await(CompletableFuture.runAsync(this::connect, heartbeatThread), deadline);
    if (failure == null) {
      do { // A cold JVM may take longer than the timeout over its first round trip.
        failure = await(all(heartbeats, this::beat), deadline);
      } while (failure instanceof TimeoutException && deadline - clock.real() > 0);
    }
    if (failure == null) {
      failure = await(followTopology(), deadline);
    }
    RedisSetupException setup = failure == null ? null : RedisSetupException.behind(failure);
    if (setup != null) {
      throw new IllegalStateException(
          "Cannot use Redis at " + connector.address() + ": " + setup.getMessage());
    }
    if (attachment == null && failure != null && !(failure instanceof TimeoutException)) {
      report(failure);
    }
    heartbeatThread.repeat(settings.heartbeat().toNanos(), this::tick);
  }

  /** Whether the shard's breaker lets requests through. */
  public boolean isUp(int shard) {
    return !refused && shards.get(shard).breaker.isUp();
  }

  /** Every change that the shard had at this time has reached the listener. */
  public long confirmedAt(int shard) {
    return shards.get(shard).log.confirmedAt();
  }

  /** The position up to which the listener has every change, once there is one. */
  public @Nullable Position delivered(int shard) {
    return shards.get(shard).log.delivered();
  }

  /** The clock of the shard's server. */
  public ServerClock serverClock(int shard) {
    return shards.get(shard).serverClock;
  }

  /** The age of the oldest confirmation among the shards, or of the bus if one has none. */
  public Duration sinceConfirmed() {
    long now = clock.now();
    long age =
        shards.stream().mapToLong(shard -> now - shard.log.confirmedAt()).max().orElseThrow();
    return Duration.ofNanos(Math.max(0, Math.min(age, now - createdAt)));
  }

  /** A position that any request sent to the shard from now on will reflect, once there is one. */
  public @Nullable Position latest(int shard) {
    return shards.get(shard).log.latest();
  }

  /**
   * Tells, within a timeout, whether the listener has every change up to a position; with none,
   * every change made before this call.
   */
  public CompletableFuture<Boolean> catchUp(int shard, @Nullable Position position) {
    boolean passed = position != null && shards.get(shard).log.hasPassed(position);
    if (passed || !isUp(shard)) {
      return CompletableFuture.completedFuture(passed);
    }
    var caughtUp = new CompletableFuture<Boolean>();
    Runnable giveUp = () -> caughtUp.complete(false);
    giveUps.add(giveUp);
    try {
      var unused =
          beat(heartbeats.get(shard))
              .whenComplete((done, failure) -> caughtUp.complete(failure == null));
      var unusedTimeout =
          timer.schedule(giveUp, settings.timeout().toNanos(), TimeUnit.NANOSECONDS);
    } catch (RejectedExecutionException closed) {
      giveUp.run();
    }
    return caughtUp.whenComplete((result, failure) -> giveUps.remove(giveUp));
  }

  /** The client, for a command that cannot run in a script. Only once a shard has been up. */
  public RedissonClient client() {
    return requireNonNull(attachment).client();
  }

  /** The INFO of the shard's master. Redis Enterprise does not give it to scripts. */
  public CompletableFuture<String> info(int shard) {
    return isUp(shard)
        ? CompletableFuture.completedFuture(shards.get(shard)).thenCompose(commands()::info)
        : CompletableFuture.failedFuture(Unavailable.FAILURE);
  }

  /** Whether no request is queued or waiting for its reply. */
  public boolean isIdle() {
    return queues.stream().flatMap(queue -> queue.batchers.stream()).allMatch(Batcher::isIdle);
  }

  /** Stops the heartbeat, unsubscribes, and fails what is still waiting. */
  @Override
  public void close() {
    closed = true;
    heartbeatThread.shutdownNow();
    batchers.forEach(Batcher::close);
    Attachment open = attachment;
    if (open != null) {
      open.close();
    }
    giveUps.forEach(Runnable::run);
  }

  private void connect() {
    long startedAt = clock.real();
    RedissonClient client;
    try {
      client = connector.connect();
    } catch (RuntimeException e) {
      listener.roundTrip("connect", clock.real() - startedAt, false);
      throw e;
    }
    attach(client);
  }

  private void attach(RedissonClient client) {
    Attachment old = attachment;
    var fresh =
        new Attachment(
            client,
            new Commands(client, shards, timer, settings),
            new Subscriptions(client, shards, mail, listener, clock));
    attachment = fresh;
    if (closed) {
      fresh.close();
    }
    if (old != null) {
      old.close();
    }
  }

  private Commands commands() {
    return requireNonNull(attachment).commands();
  }

  private CompletableFuture<Void> followTopology() {
    Attachment open = attachment;
    if (open == null || closed) {
      return CompletableFuture.completedFuture(null);
    }
    CompletableFuture<Void> lines =
        open.commands()
            .updateLines(this::isUp)
            .whenComplete(
                (done, failure) -> {
                  if (failure != null) {
                    listener.roundTrip("connect", 0, false); // Scripts stand in for plain reads.
                  }
                });
    return CompletableFuture.allOf(open.subscriptions().update(this::isUp), lines);
  }

  /** Moves to a new client once there is one, and has one made if it is needed. */
  private void keepClientWorking() {
    RedissonClient latest = connector.latest();
    if (!latest.equals(client())) {
      attach(latest);
    }
    connector.retireAllBut(latest);
    clientWatch.check(!refused && !shards.stream().allMatch(shard -> shard.breaker.isUp()));
  }

  private void recover() {
    batchers.forEach(Batcher::recover);
    failures.retry();
  }

  private void tick() {
    try {
      if (attachment == null) {
        if (++ticksUnconnected > TICKS_PER_SLOW_ATTEMPT
            && ticksUnconnected % TICKS_PER_SLOW_ATTEMPT != 0) {
          return;
        }
        connect();
      }
      keepClientWorking();
      beatAll();
      var unused = followTopology();
    } catch (RuntimeException | LinkageError e) {
      if (!heartbeatThread.isShutdown()) {
        report(e);
      }
    }
  }

  private void report(Throwable failure) {
    for (Shard shard : shards) {
      if (attachment == null) {
        shard.breaker.neverConnected(failure);
      } else {
        shard.breaker.failed(failure);
      }
    }
  }

  private void beatAll() {
    for (int i = 0; i < heartbeats.size(); i++) {
      CompletableFuture<Void> beat = heartbeats.get(i).beat();
      if (i == 0) {
        // Shard 0 exists under every shard count, so it speaks for the namespace.
        var unused =
            beat.whenComplete(
                (done, failure) ->
                    refused =
                        failure != null
                            && (refused || RedisSetupException.behind(failure) != null));
      }
    }
  }

  private Runnable syncSoon(int shard) {
    return () -> {
      var unused = catchUp(shard, null);
    };
  }

  private CompletableFuture<Void> beat(Heartbeat heartbeat) {
    return CompletableFuture.completedFuture(heartbeat)
        .thenComposeAsync(Heartbeat::beat, heartbeatThread);
  }

  /** The function gives the transport for large requests, or that for small ones. */
  private RequestQueue queue(Function<Boolean, Transport> transports, RequestQueue.Kind kind) {
    List<Transport> both = List.of(transports.apply(false), transports.apply(true));
    var queue =
        new RequestQueue(
            shards.stream()
                .flatMap(shard -> both.stream().map(transport -> batcher(transport, kind, shard)))
                .toList());
    queues.add(queue);
    batchers.addAll(queue.batchers);
    if (closed) {
      queue.batchers.forEach(Batcher::close);
    }
    return queue;
  }

  private Batcher batcher(Transport transport, RequestQueue.Kind kind, Shard shard) {
    return new Batcher(kind, shard, transport, listener, failures, timer, settings);
  }

  private static <T> CompletableFuture<Void> all(
      List<T> items, Function<T, CompletableFuture<?>> start) {
    return CompletableFuture.allOf(items.stream().map(start).toArray(CompletableFuture[]::new));
  }

  /** Waits for a future, and returns why it did not succeed. */
  private @Nullable Throwable await(CompletableFuture<?> future, long deadline) {
    try {
      future.get(deadline - clock.real(), TimeUnit.NANOSECONDS);
      return null;
    } catch (ExecutionException e) {
      return e.getCause();
    } catch (TimeoutException e) {
      return e;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return e;
    }
  }
}
