package io.l1l2.testkit;

import static java.util.Objects.requireNonNull;

import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A real Redis on a free port, which saves only when told to.
 *
 * <p>It runs {@code $L1L2_REDIS_SERVER}, else {@code redis-server} from the PATH, else a container.
 * With none of them, starting fails.
 */
public final class RedisServer implements RedisTopology {
  private final RedisProcess process;
  private final int port;
  private final int plainPort;
  private final @Nullable String password;
  private final @Nullable TlsCertificate certificate;
  private volatile boolean paused;

  private RedisServer(
      RedisProcess process,
      int port,
      int plainPort,
      List<String> arguments,
      @Nullable TlsCertificate certificate) {
    this.process = process;
    this.port = port;
    this.plainPort = plainPort;
    this.certificate = certificate;
    int option = arguments.indexOf("--requirepass");
    password = option < 0 ? null : arguments.get(option + 1);
    try {
      process.launch();
    } catch (RuntimeException e) {
      process.close();
      throw e;
    }
  }

  /**
   * Starts a server, as in {@code start("--maxmemory", "8mb")}. After {@code --requirepass}, {@link
   * #call} logs in by itself, but {@link #uri} holds no password.
   */
  public static RedisServer start(String... extraConfigArgs) {
    return Loopback.onFreePort(
        port -> {
          List<String> arguments = arguments(port, List.of(extraConfigArgs));
          RedisProcess process =
              LocalRedis.binary().isPresent()
                  ? new LocalRedis("", arguments)
                  : new ContainerRedis(port, arguments);
          return new RedisServer(process, port, port, arguments, null);
        });
  }

  /**
   * Starts a server whose {@link #port} speaks TLS under a new {@link #certificate}, and asks for
   * none from clients. {@link #call} uses a second, plain port. Needs the binary.
   */
  public static RedisServer startTls(String... extraConfigArgs) {
    return Loopback.onFreePort(
        port -> {
          int plainPort = Loopback.freePort();
          List<String> arguments = arguments(plainPort, List.of(extraConfigArgs));
          String configuration =
              """
              tls-port %s
              tls-auth-clients no
              tls-cert-file certificate.pem
              tls-key-file key.pem
              """;
          var process = new LocalRedis(configuration.formatted(port), arguments);
          var certificate = new TlsCertificate(process.directory());
          return new RedisServer(process, port, plainPort, arguments, certificate);
        });
  }

  /** Starts a member of a topology, from a configuration file that it may rewrite. */
  static RedisServer startMember(int port, String configuration, List<String> extraConfigArgs) {
    List<String> arguments = arguments(port, extraConfigArgs);
    return new RedisServer(new LocalRedis(configuration, arguments), port, port, arguments, null);
  }

  private static List<String> arguments(int port, List<String> extra) {
    List<String> arguments = new ArrayList<>(List.of("--port", "" + port, "--save", ""));
    arguments.addAll(extra);
    return arguments;
  }

  /** Returns {@code redis://127.0.0.1:port}, or {@code rediss://…} with TLS. */
  @Override
  public String uri() {
    return (certificate == null ? "redis://" : "rediss://") + Loopback.HOST + ":" + port;
  }

  public int port() {
    return port;
  }

  /** The certificate of a server from {@link #startTls}. */
  public TlsCertificate certificate() {
    return requireNonNull(certificate, "This server was not started with TLS");
  }

  /** Ends the server with SIGKILL, and waits until it is gone. */
  public void kill() {
    process.kill();
    paused = false;
  }

  /**
   * Kills the server if it runs, and starts it on the same port with the data of its last {@code
   * SAVE}, if any. Settings from {@code CONFIG SET} and loaded scripts are lost.
   */
  public void restart() {
    kill();
    process.launch();
  }

  /** Freezes the server with SIGSTOP. Its sockets stay open. */
  public void pause() {
    paused = true;
    process.signal("STOP");
  }

  public void resume() {
    process.signal("CONT");
    paused = false;
  }

  /** Whether the process exists, paused or not. */
  public boolean isRunning() {
    return process.isRunning();
  }

  /** What the server has logged. */
  public String log() {
    return process.log();
  }

  /** Opens a connection, for commands with state such as SELECT and SUBSCRIBE. */
  public RedisConnection connect() {
    RedisConnection connection = RedisConnection.to(plainPort);
    if (password != null) {
      connection.call("AUTH", password);
    }
    return connection;
  }

  /** Runs {@link RedisConnection#call} on a connection of its own, so any thread may call it. */
  public @Nullable Object call(String... command) {
    try (RedisConnection connection = connect()) {
      return connection.call(command);
    }
  }

  /** Like {@link #call}, but bulk strings are {@code byte[]} in both directions. */
  public @Nullable Object callBinary(byte[]... command) {
    try (RedisConnection connection = connect()) {
      return connection.callBinary(command);
    }
  }

  /** Runs a command that answers with a string. */
  public String text(String... command) {
    return (String) answer(command);
  }

  /** Runs a command that answers with an integer. */
  public long number(String... command) {
    return (Long) answer(command);
  }

  /** Runs a command that answers with a flat list, such as {@code KEYS *}. */
  public List<String> strings(String... command) {
    return ((List<?>) answer(command)).stream().map(String::valueOf).toList();
  }

  /** Every field of {@code INFO everything}. */
  public Map<String, String> info() {
    Map<String, String> fields = new TreeMap<>();
    query("INFO", "everything")
        .toString()
        .lines()
        .map(line -> line.split(":", 2))
        .filter(pair -> pair.length == 2)
        .forEach(pair -> fields.put(pair[0], pair[1]));
    return fields;
  }

  /** One field of INFO, which must exist. */
  public String info(String field) {
    return requireNonNull(info().get(field), () -> "INFO has no field " + field);
  }

  /** One integer field of INFO, such as {@code used_memory}. */
  public long infoNumber(String field) {
    return Long.parseLong(info(field));
  }

  /**
   * Calls by lower-case command ({@code evalsha}, {@code script|load}) since the start or {@link
   * #resetStats}. Commands that scripts ran count too; INFO and CONFIG RESETSTAT are left out.
   * Reset before you count, because Valkey runs commands of its own as it starts.
   */
  public Map<String, Long> commandStats() {
    Map<String, Long> calls = new TreeMap<>();
    info()
        .forEach(
            (field, value) -> {
              if (field.startsWith("cmdstat_")) {
                calls.put(
                    field.substring("cmdstat_".length()),
                    Long.valueOf(value.substring("calls=".length(), value.indexOf(','))));
              }
            });
    calls.keySet().removeAll(List.of("info", "config|resetstat"));
    return calls;
  }

  public void resetStats() {
    call("CONFIG", "RESETSTAT");
  }

  @Override
  public List<RedisServer> masters() {
    return List.of(this);
  }

  @Override
  public List<RedisServer> nodes() {
    return List.of(this);
  }

  @Override
  public void close() {
    process.close();
  }

  @Override
  public String toString() {
    return uri();
  }

  boolean canAnswer() {
    return isRunning() && !paused;
  }

  /**
   * Runs a command that only reads, again if need be: Sentinel disconnects a node's clients when it
   * changes the node's role, and a replica refuses most commands while it loads.
   */
  Object query(String... command) {
    var reply = new AtomicReference<Object>();
    Waiting.until(
        this + " to answer " + Arrays.toString(command),
        () -> {
          try {
            reply.set(answer(command));
          } catch (UncheckedIOException e) {
            if (!canAnswer()) {
              throw e;
            }
          } catch (RedisConnection.ErrorReplyException e) {
            if (!e.toString().contains("LOADING")) {
              throw e;
            }
          }
          return reply.get() != null;
        });
    return requireNonNull(reply.get());
  }

  private Object answer(String... command) {
    return requireNonNull(call(command), () -> Arrays.toString(command) + " answered with nil");
  }
}
