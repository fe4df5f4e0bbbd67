package io.l1l2.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Redis as a child process. */
final class LocalRedis implements RedisProcess {
  static final String MISSING =
      "No Redis found: put redis-server on the PATH, set L1L2_REDIS_SERVER to a Redis or Valkey"
          + " binary, or use scripts/test, which installs one.";

  private final List<String> command = new ArrayList<>();
  private final Supervisor supervisor;
  private final String readyText;

  /**
   * Takes the first content of the configuration file, which Sentinel rewrites, and the arguments,
   * which override the file at every launch.
   */
  LocalRedis(String configuration, List<String> arguments) {
    command.add(binary().orElseThrow(() -> new IllegalStateException(MISSING)));
    supervisor = new Supervisor();
    Path file = supervisor.directory().resolve("redis.conf");
    try {
      Files.writeString(file, configuration);
    } catch (IOException e) {
      supervisor.close();
      throw new UncheckedIOException(e);
    }
    command.addAll(List.of(file.toString(), "--bind", Loopback.HOST));
    command.addAll(arguments);
    readyText = arguments.contains("--sentinel") ? "+monitor" : READY;
  }

  static Optional<String> binary() {
    return Optional.ofNullable(System.getenv("L1L2_REDIS_SERVER"))
        .filter(setting -> !setting.isBlank())
        .map(setting -> setting.contains("/") ? Path.of(setting).toAbsolutePath() + "" : setting)
        .or(() -> Programs.onPath("redis-server").map(Path::toString));
  }

  Path directory() {
    return supervisor.directory();
  }

  @Override
  public void launch() {
    supervisor.startServer(command, readyText);
  }

  @Override
  public void kill() {
    supervisor.kill();
  }

  @Override
  public void signal(String name) {
    supervisor.signal(name);
  }

  @Override
  public boolean isRunning() {
    return supervisor.isRunning();
  }

  @Override
  public String log() {
    return supervisor.log();
  }

  @Override
  public void close() {
    supervisor.close();
  }
}
