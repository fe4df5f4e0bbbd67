package io.l1l2.bench.suite;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Puts Redis half a millisecond away: it forwards requests at once, and holds back all that Redis
 * sends. It runs in the suite's process, so that the measured JVM does none of its work.
 */
final class DelayRelay implements AutoCloseable {
  private static final long DELAY = TimeUnit.MICROSECONDS.toNanos(500);

  /** Linux wakes a sleeping thread this much later than it asked. */
  private static final long TIMER_SLACK = TimeUnit.MICROSECONDS.toNanos(50);

  private final BlockingQueue<Held> held = new LinkedBlockingQueue<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final ServerSocket listener = new ServerSocket(0, 1024, InetAddress.getLoopbackAddress());
  private final int redisPort;

  /** Bytes on their way to a client. None means that Redis has closed the connection. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Held(Socket client, byte[] bytes, long dueAt) {}

  DelayRelay(int redisPort) throws IOException {
    this.redisPort = redisPort;
    start(this::accept);
    start(this::release);
  }

  int port() {
    return listener.getLocalPort();
  }

  private @Nullable Void accept() throws IOException {
    while (true) {
      Socket client = listener.accept();
      var redis = new Socket(InetAddress.getLoopbackAddress(), redisPort);
      client.setTcpNoDelay(true);
      redis.setTcpNoDelay(true);
      start(() -> forward(client, redis));
      start(() -> hold(redis, client));
    }
  }

  private static long forward(Socket client, Socket redis) throws IOException {
    try (redis) {
      return client.getInputStream().transferTo(redis.getOutputStream());
    }
  }

  private @Nullable Void hold(Socket redis, Socket client) throws IOException {
    byte[] buffer = new byte[64 * 1024];
    try {
      for (int count; (count = redis.getInputStream().read(buffer)) > 0; ) {
        held.add(new Held(client, Arrays.copyOf(buffer, count), System.nanoTime() + DELAY));
      }
      return null;
    } finally {
      held.add(new Held(client, new byte[0], System.nanoTime()));
    }
  }

  private @Nullable Void release() throws InterruptedException, IOException {
    while (true) {
      Held next = held.take();
      for (long left; (left = next.dueAt() - System.nanoTime()) > TIMER_SLACK; ) {
        LockSupport.parkNanos(left - TIMER_SLACK);
      }
      try {
        next.client().getOutputStream().write(next.bytes());
        if (next.bytes().length == 0) {
          next.client().close();
        }
      } catch (IOException gone) {
        next.client().close();
      }
    }
  }

  /**
   * A task ends with an exception when its connection does. A benchmark would fail its own checks.
   */
  private void start(Callable<?> task) {
    var unused = threads.submit(task);
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }
}
