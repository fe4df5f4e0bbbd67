package io.l1l2.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One plain connection to Redis that shares no code with the library. It is not thread-safe. A
 * broken connection, or a reply that takes a minute, throws {@link UncheckedIOException}.
 */
public final class RedisConnection implements AutoCloseable {
  private final Socket socket;
  private final RespReader reader;

  /** Redis answered with an error, which is the message. */
  public static final class ErrorReplyException extends RuntimeException {
    ErrorReplyException(String message) {
      super(message);
    }
  }

  private RedisConnection(int port) throws IOException {
    socket = new Socket(Loopback.ADDRESS, port);
    socket.setTcpNoDelay(true);
    socket.setSoTimeout((int) Waiting.LIMIT.toMillis());
    reader = new RespReader(socket.getInputStream());
  }

  /** Connects to a server or a proxy on 127.0.0.1. */
  public static RedisConnection to(int port) {
    try {
      return new RedisConnection(port);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot connect to port " + port, e);
    }
  }

  /**
   * Returns the reply as a String, a Long, null or a List of those. A map is a flat list.
   *
   * @throws ErrorReplyException if Redis answers with an error
   */
  public @Nullable Object call(String... command) {
    send(command);
    return receive();
  }

  /** Like {@link #call}, but bulk strings are {@code byte[]} in both directions. */
  public @Nullable Object callBinary(byte[]... command) {
    write(command);
    return read();
  }

  /** Sends a command without waiting for its reply. */
  public void send(String... command) {
    write(Arrays.stream(command).map(word -> word.getBytes(UTF_8)).toArray(byte[][]::new));
  }

  /** Waits for the next reply or Pub/Sub message, in the form that {@link #call} returns. */
  public @Nullable Object receive() {
    return Resp.asText(read());
  }

  @Override
  public void close() {
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void write(byte[][] command) {
    try {
      socket.getOutputStream().write(Resp.encode(command));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private @Nullable Object read() {
    try {
      Object reply = Resp.decode(reader.frame());
      if (reply instanceof ErrorReplyException error) {
        throw error;
      }
      return reply;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
