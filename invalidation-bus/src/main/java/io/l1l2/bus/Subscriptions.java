package io.l1l2.bus;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;
import org.redisson.RedissonKeys;
import org.redisson.api.RedissonClient;
import org.redisson.client.ChannelName;
import org.redisson.client.RedisClient;
import org.redisson.client.RedisPubSubConnection;
import org.redisson.client.RedisPubSubListener;
import org.redisson.client.codec.ByteArrayCodec;
import org.redisson.client.protocol.pubsub.PubSubType;
import org.redisson.connection.ConnectionManager;
import org.redisson.connection.MasterSlaveEntry;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One connection to each master, subscribed to the channels of its shards. It is replaced when the
 * master's shards change, or when it fails or falls silent.
 *
 * <p>Redisson's {@code RShardedTopic} cannot do this job. When its slot moves, Redisson 4.8 renews
 * it with a null codec, and then never releases a lock that the client's other topics and locks
 * share.
 */
final class Subscriptions implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(Subscriptions.class);
  private static final long RETRY_AFTER = TimeUnit.SECONDS.toNanos(1);
  private static final long CONFIRMATION_WAIT_SECONDS = 2;

  private final ConnectionManager topology;
  private final NodeClock clock;
  private final List<Channel> channels = new ArrayList<>();
  private final Map<RedisClient, Subscription> byMaster = new HashMap<>();
  private volatile boolean warned;
  private volatile boolean closed;

  Subscriptions(
      RedissonClient client,
      List<Shard> all,
      Mail mail,
      GuardedListener listener,
      NodeClock clock) {
    this.clock = clock;
    topology = ((RedissonKeys) client.getKeys()).getConnectionManager();
    var names = RedissonCalls.nameMapper(topology.getServiceManager());
    for (Shard shard : all) {
      String channel = names.apply(shard.logKey);
      channels.add(new Hints(shard.number, channel, shard.log, listener));
    }
    channels.addAll(mail.channels(names.apply(all.get(0).logKey)));
  }

  /** Follows the topology, on masters that have a shard up. Completes when all are subscribed. */
  synchronized CompletableFuture<Void> update(IntPredicate isUp) {
    Map<RedisClient, List<Channel>> wanted = closed ? Map.of() : channelsByMaster();
    byMaster.entrySet().removeIf(e -> e.getValue().closeUnlessItServes(wanted.get(e.getKey())));
    wanted.forEach(
        (master, served) -> {
          if (!byMaster.containsKey(master)
              && served.stream().anyMatch(each -> isUp.test(each.shard()))) {
            byMaster.put(master, new Subscription(master, served));
          }
        });
    return CompletableFuture.allOf(
        byMaster.values().stream().map(s -> s.confirmed).toArray(CompletableFuture[]::new));
  }

  @Override
  public synchronized void close() {
    closed = true;
    byMaster.values().forEach(Subscription::close);
    byMaster.clear();
  }

  private Map<RedisClient, List<Channel>> channelsByMaster() {
    Map<RedisClient, List<Channel>> masters = new HashMap<>();
    for (Channel channel : channels) {
      MasterSlaveEntry entry = topology.getEntry(topology.calcSlot(channel.name()));
      if (entry != null) {
        masters.computeIfAbsent(entry.getClient(), master -> new ArrayList<>()).add(channel);
      }
    }
    return masters;
  }

  /** Redisson pings the connection, and reconnects and resubscribes it until it is closed. */
  private final class Subscription {
    final CompletableFuture<Void> confirmed;
    private final List<Channel> served;
    private final CompletableFuture<RedisPubSubConnection> connection;
    private final long openedAt = clock.real();

    Subscription(RedisClient master, List<Channel> served) {
      this.served = served;
      served.forEach(Channel::forgetSilence);
      connection = master.connectPubSubAsync().toCompletableFuture();
      confirmed =
          connection
              .thenCompose(
                  open ->
                      CompletableFuture.allOf(
                          served.stream()
                              .map(channel -> subscribe(open, channel))
                              .toArray(CompletableFuture[]::new)))
              .whenComplete(
                  (done, failure) -> {
                    if (failure != null && !warned && !closed) {
                      log.warn(
                          "Cannot subscribe on {}; its changes arrive by heartbeat alone ({})",
                          master.getAddr(),
                          RedisSetupException.describe(failure));
                    }
                    warned = failure != null;
                  });
    }

    boolean closeUnlessItServes(@Nullable List<Channel> wanted) {
      boolean broken = confirmed.isCompletedExceptionally();
      for (Channel channel : served) {
        broken |= channel.fellSilent() && confirmed.isDone();
      }
      if (served.equals(wanted) && !(broken && clock.real() - openedAt > RETRY_AFTER)) {
        return false;
      }
      close();
      return true;
    }

    void close() {
      var unused =
          connection.thenAccept(
              open -> {
                var unusedClosing = open.closeAsync();
              });
    }

    private CompletableFuture<Void> subscribe(RedisPubSubConnection open, Channel channel) {
      var name = new ChannelName(channel.name());
      var subscribed = new CompletableFuture<Void>();
      RedissonCalls.listen(
          open,
          name,
          new RedisPubSubListener<byte[]>() {
            @Override
            public void onMessage(CharSequence from, byte[] message) {
              if (channel.name().equals(from.toString())) {
                channel.receive(message);
              }
            }

            @Override
            public void onStatus(PubSubType type, CharSequence from) {
              if (channel.name().equals(from.toString())) {
                subscribed.complete(null);
              }
            }
          });
      var unused = open.ssubscribe(ByteArrayCodec.INSTANCE, name);
      // Redisson drops most error replies to SSUBSCRIBE, MOVED among them.
      var unusedTimeout =
          topology
              .getServiceManager()
              .newTimeout(
                  rung -> subscribed.completeExceptionally(new TimeoutException("No reply")),
                  CONFIRMATION_WAIT_SECONDS,
                  TimeUnit.SECONDS);
      return subscribed;
    }
  }
}
