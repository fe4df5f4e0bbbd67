package io.l1l2.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A temporary directory and one process at a time, neither of which outlives this JVM.
 *
 * <p>A shutdown hook would not run after kill -9. So a shell reads the current process id from a
 * pipe, and cleans up when the pipe closes, which it does however the JVM ends.
 */
final class Supervisor implements AutoCloseable {
  private static final String JANITOR =
      """
      trap '' INT TERM HUP
      pid=
      while read -r line; do pid=$line; done
      if [ -n "$pid" ]; then kill -s "$2" "$pid"; kill -s CONT "$pid"; sleep 1; fi
      rm -rf "$1"
      """;

  private final Path directory;
  private final String fatalSignal;
  private final Process janitor;
  private volatile @Nullable Process process;

  Supervisor() {
    this("KILL");
  }

  /** Takes the signal that ends the process at once. */
  Supervisor(String fatalSignal) {
    this.fatalSignal = fatalSignal;
    try {
      directory = Files.createTempDirectory("l1l2-");
      janitor =
          new ProcessBuilder("sh", "-c", JANITOR, "janitor", directory.toString(), fatalSignal)
              .redirectOutput(Redirect.DISCARD)
              .redirectError(Redirect.DISCARD)
              .start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Path directory() {
    return directory;
  }

  synchronized Process start(ProcessBuilder builder) {
    if (!janitor.isAlive() || isRunning()) {
      throw new IllegalStateException("Closed, or still running: " + builder.command());
    }
    try {
      Process started = builder.start();
      process = started;
      tellJanitor(Long.toString(started.pid()));
      // A process id can be reused, so the janitor must forget one that has ended.
      var unused = started.onExit().thenAccept(this::forget);
      return started;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Runs a command to its end, and fails with its output if it does. */
  void run(List<String> command) {
    if (Programs.awaitExit(startLogged(command)) != 0) {
      throw new IllegalStateException(command + " failed:\n" + log());
    }
  }

  /** Starts a server and waits until its output holds the text. */
  void startServer(List<String> command, String readyText) {
    Process server = startLogged(command);
    Waiting.until(command + " to start", () -> !server.isAlive() || log().contains(readyText));
    if (!server.isAlive()) {
      String failure = command + " did not start:\n" + log();
      throw failure.contains("already in use")
          ? new Loopback.PortTakenException(failure)
          : new IllegalStateException(failure);
    }
  }

  /** The output of the process that was started last. */
  String log() {
    try {
      return new String(Files.readAllBytes(logFile()), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  boolean isRunning() {
    Process current = process;
    return current != null && current.isAlive();
  }

  synchronized void signal(String name) {
    Process current = process;
    if (current == null || !current.isAlive()) {
      throw new IllegalStateException("Cannot send SIG" + name + ": the process is not running");
    }
    Programs.run(List.of("sh", "-c", "kill -s " + name + " " + current.pid()));
  }

  /** Ends the process, if there is one, and waits until it is gone. */
  synchronized void kill() {
    Process current = process;
    if (current == null) {
      return;
    }
    if (fatalSignal.equals("KILL")) {
      // Unlike Process.destroyForcibly, this leaves unread output readable.
      current.toHandle().destroyForcibly();
    } else if (current.isAlive()) {
      signal(fatalSignal);
    }
    Programs.awaitExit(current);
    forget(current);
  }

  @Override
  public synchronized void close() {
    kill();
    try {
      janitor.getOutputStream().close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Programs.awaitExit(janitor);
  }

  private Process startLogged(List<String> command) {
    return start(
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(logFile().toFile()));
  }

  private synchronized void forget(Process ended) {
    if (ended.equals(process)) {
      process = null;
      tellJanitor("");
    }
  }

  private void tellJanitor(String pid) {
    try {
      janitor.getOutputStream().write((pid + "\n").getBytes(UTF_8));
      janitor.getOutputStream().flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Path logFile() {
    return directory.resolve("server.log");
  }
}
