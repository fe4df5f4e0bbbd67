package io.l1l2.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.l1l2.testkit.RedisConnection;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Bare subscribers to every channel that is in use, which discard what they get. To Redis they are
 * listening nodes. A hundred real ones would leave the writers none of a small machine's cores.
 */
final class Audience implements AutoCloseable {
  private final AtomicLong bytes = new AtomicLong();
  private final Selector selector;
  private final Thread reader = new Thread(this::read, "audience");
  private volatile boolean closed;

  Audience(int port, int size) {
    try (RedisConnection redis = RedisConnection.to(port)) {
      String commands =
          subscriptions("SUBSCRIBE", redis.call("PUBSUB", "CHANNELS"))
              + subscriptions("SSUBSCRIBE", redis.call("PUBSUB", "SHARDCHANNELS"));
      selector = Selector.open();
      for (int i = 0; i < size; i++) {
        var socket =
            SocketChannel.open(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
        socket.write(UTF_8.encode(commands));
        socket.configureBlocking(false).register(selector, SelectionKey.OP_READ);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    reader.setDaemon(true);
    reader.start();
  }

  /** How many bytes all subscribers have received since the last call. */
  long takeBytes() {
    return bytes.getAndSet(0);
  }

  @Override
  public void close() {
    closed = true;
    selector.wakeup();
  }

  private static String subscriptions(String command, @Nullable Object channels) {
    var commands = new StringBuilder();
    for (Object channel : (List<?>) requireNonNull(channels)) {
      commands.append(command).append(' ').append(channel).append("\r\n");
    }
    return commands.toString();
  }

  private void read() {
    ByteBuffer buffer = ByteBuffer.allocateDirect(1 << 16);
    try (selector) {
      while (!closed) {
        selector.select();
        for (SelectionKey ready : selector.selectedKeys()) {
          int read = ((SocketChannel) ready.channel()).read(buffer.clear());
          if (read < 0) {
            throw new IOException("Redis has dropped a subscriber");
          }
          bytes.addAndGet(read);
        }
        selector.selectedKeys().clear();
      }
      for (SelectionKey key : selector.keys()) {
        key.channel().close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
