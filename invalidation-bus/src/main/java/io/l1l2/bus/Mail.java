package io.l1l2.bus;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Messages between nodes, over two channels in shard 0: one for all, and one for each node. They
 * are apart from the hints, so nodes of 0.1.0 never see them. Any message may be lost.
 */
public final class Mail {
  /** What follows the log's name in that of a channel. The 1 is the version of the messages. */
  private static final String TO_ALL = ":m1";

  private final String address = HexFormat.of().toHexDigits(new SecureRandom().nextLong());
  private final RequestQueue queue;
  private final FailureLog failures;
  private volatile Consumer<String> receiver = message -> {};
  private volatile boolean hearsBroadcasts = true;

  Mail(RequestQueue queue, FailureLog failures) {
    this.queue = queue;
    this.failures = failures;
  }

  /** This node's id, which is random. */
  public String address() {
    return address;
  }

  /** The receiver runs on Redisson's threads, and must not block. */
  public void receiveWith(Consumer<String> newReceiver) {
    receiver = newReceiver;
  }

  /**
   * For a node that only asks, so that nobody counts it as a listener. Call it before the start.
   */
  public void ignoreBroadcasts() {
    hearsBroadcasts = false;
  }

  /** Sends to every node, this one included. The result is how many subscribers Redis had. */
  public CompletableFuture<Integer> broadcast(String message) {
    return publish(TO_ALL, message);
  }

  public CompletableFuture<?> send(String to, String message) {
    return publish(TO_ALL + ":" + to, message);
  }

  /** What this node subscribes to, given the name that shard 0's log has in Redis. */
  List<Channel> channels(String logKey) {
    var own = new Inbox(logKey + TO_ALL + ":" + address);
    return hearsBroadcasts ? List.of(new Inbox(logKey + TO_ALL), own) : List.of(own);
  }

  private CompletableFuture<Integer> publish(String channel, String message) {
    return Noticeboard.send(queue, List.of(), "publish", channel, message)
        .thenApply(reply -> Integer.parseInt(new String(reply.body(), UTF_8)));
  }

  private final class Inbox implements Channel {
    private final String name;

    Inbox(String name) {
      this.name = name;
    }

    @Override
    public int shard() {
      return 0;
    }

    @Override
    public String name() {
      return name;
    }

    @Override
    public void receive(byte[] message) {
      failures.guard(() -> receiver.accept(new String(message, UTF_8)));
    }
  }
}
