package io.l1l2.testkit;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;

/** A real Prometheus from the PATH, on a free port. */
public final class PrometheusServer implements AutoCloseable {
  private final Supervisor supervisor = new Supervisor();
  private final int port;

  private PrometheusServer(String config) throws IOException {
    try {
      Files.writeString(supervisor.directory().resolve("prometheus.yml"), config);
      port = Loopback.onFreePort(this::launch);
    } catch (IOException | RuntimeException e) {
      supervisor.close();
      throw e;
    }
  }

  /** Takes the text of a {@code prometheus.yml}. Fails if that or a rule file is invalid. */
  public static PrometheusServer start(String config) throws IOException {
    return new PrometheusServer(config);
  }

  public String url() {
    return "http://" + Loopback.HOST + ":" + port;
  }

  @Override
  public void close() {
    supervisor.close();
  }

  private int launch(int onPort) {
    supervisor.startServer(
        List.of("prometheus", "--web.listen-address=" + Loopback.HOST + ":" + onPort),
        "Server is ready to receive web requests");
    return onPort;
  }
}
