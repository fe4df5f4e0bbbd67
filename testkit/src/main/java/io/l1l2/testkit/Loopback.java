package io.l1l2.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntFunction;

/** Finds ports on 127.0.0.1. */
final class Loopback {
  static final String HOST = "127.0.0.1";

  @SuppressWarnings("AddressSelection") // A literal has only one address.
  static final InetAddress ADDRESS = new InetSocketAddress(HOST, 0).getAddress();

  private static final int ATTEMPTS = 20;

  private Loopback() {}

  /** Another process holds a port that was free a moment ago. */
  static final class PortTakenException extends IllegalStateException {
    PortTakenException(String message) {
      super(message);
    }
  }

  /** Starts something on a free port, and tries another if it loses the race for it. */
  static <T> T onFreePort(IntFunction<T> start) {
    for (int attempt = 1; ; attempt++) {
      try {
        return start.apply(freePort());
      } catch (PortTakenException e) {
        if (attempt == ATTEMPTS) {
          throw e;
        }
      }
    }
  }

  /**
   * A port below the ephemeral range, so that no outgoing connection takes it while its server is
   * down for a restart.
   */
  static int freePort() {
    for (int attempt = 1; ; attempt++) {
      try (ServerSocket probe = listen(ThreadLocalRandom.current().nextInt(10_000, 32_000))) {
        return probe.getLocalPort();
      } catch (PortTakenException e) {
        if (attempt == ATTEMPTS) {
          throw e;
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  static ServerSocket listen(int port) {
    try {
      return new ServerSocket(port, 1024, ADDRESS);
    } catch (BindException e) {
      throw new PortTakenException("Port " + port + " is taken");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
