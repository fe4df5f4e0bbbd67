package io.l1l2.tenants;

import io.l1l2.testkit.ChildJvm;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import org.springframework.boot.SpringApplication;
import org.springframework.http.HttpMethod;
import org.springframework.http.ResponseEntity;
import org.springframework.web.client.RestClient;

/** The service in a JVM of its own, on a free port. */
final class Instance implements AutoCloseable {
  private static final RestClient HTTP =
      RestClient.builder().defaultStatusHandler(status -> true, (request, reply) -> {}).build();

  private final ChildJvm jvm;
  private int port;

  Instance(List<String> settings) {
    jvm = ChildJvm.start(List.of("-XX:+UseSerialGC"), Main.class, settings.toArray(String[]::new));
  }

  /** Runs in the child, and keeps its stdout for the port. */
  public static final class Main {
    public static void main(String[] settings) {
      PrintStream parent = System.out;
      System.setOut(System.err);
      var context = SpringApplication.run(TenantService.class, settings);
      parent.println(context.getEnvironment().getProperty("local.server.port"));
    }

    private Main() {}
  }

  void awaitStart() {
    port = Integer.parseInt(jvm.receive(Duration.ofMinutes(5)));
  }

  int port() {
    return port;
  }

  String url(String path) {
    return "http://127.0.0.1:" + port + path;
  }

  ResponseEntity<String> send(HttpMethod method, String path) {
    return HTTP.method(method).uri(url(path)).retrieve().toEntity(String.class);
  }

  String get(String path) {
    return succeed(HttpMethod.GET, path);
  }

  void put(String path) {
    succeed(HttpMethod.PUT, path);
  }

  @Override
  public void close() {
    jvm.close();
  }

  private String succeed(HttpMethod method, String path) {
    ResponseEntity<String> reply = send(method, path);
    if (!reply.getStatusCode().is2xxSuccessful()) {
      throw new IllegalStateException(method + " " + path + ": " + reply + "\n" + jvm.log());
    }
    return reply.getBody();
  }
}
