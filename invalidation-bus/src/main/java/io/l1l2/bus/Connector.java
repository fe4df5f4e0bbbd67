package io.l1l2.bus;

import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** Where a bus gets its Redisson client: borrowed from the application, or made and owned here. */
public final class Connector implements AutoCloseable {
  private final Config config;
  private final @Nullable RedissonClient borrowed;
  private @Nullable RedissonClient owned;
  private boolean closed;

  private Connector(Config config, @Nullable RedissonClient borrowed) {
    this.config = config;
    this.borrowed = borrowed;
  }

  /** Uses a client, and never shuts it down. */
  public static Connector borrowing(RedissonClient client) {
    return new Connector(client.getConfig(), client);
  }

  /**
   * Makes a new client for each attempt to connect. Redisson's lazy mode is no substitute: under
   * Sentinel it keeps dialling the master that its first failed attempt was told of.
   */
  public static Connector owning(Config config) {
    return new Connector(new Config(config).setLazyInitialization(false), null);
  }

  public boolean isCluster() {
    return config.isClusterConfig();
  }

  /** Returns a client that has connected, or throws. It may block for the connect timeout. */
  RedissonClient connect() {
    if (borrowed != null) {
      // A lazy client connects inside its first call, on the calling thread.
      var first = borrowed.getScript().scriptLoadAsync("", Heartbeat.SYNC.body());
      var unused = first.toCompletableFuture().getNow(null);
      return borrowed;
    }
    RedissonClient client = Redisson.create(config);
    try {
      if (config.isSingleConfig()) {
        // On a server with no scripts, such as a Sentinel, Redisson would resend EVALSHA for ever.
        client.getScript().scriptLoad(Heartbeat.SYNC.body());
      }
      return own(client);
    } catch (RuntimeException e) {
      shutDown(client);
      throw e;
    }
  }

  private synchronized RedissonClient own(RedissonClient client) {
    if (closed) {
      throw new IllegalStateException("Closed while connecting");
    }
    owned = client;
    return client;
  }

  /** Shuts down the client, if it is owned. */
  @Override
  public synchronized void close() {
    closed = true;
    if (owned != null) {
      shutDown(owned);
      owned = null;
    }
  }

  private static void shutDown(RedissonClient client) {
    boolean interrupted = Thread.interrupted(); // Redisson would leave its threads running.
    client.shutdown(0, 1, TimeUnit.SECONDS);
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
