package io.l1l2.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;

/** The real {@code redis-cli}, from beside the server's binary or else from the PATH. */
public final class RedisCli {
  private final List<String> command = new ArrayList<>();

  /** Connects to a port of this machine, with options such as {@code --user}. */
  public RedisCli(int port, String... options) {
    command.addAll(List.of(binary(), "-h", Loopback.HOST, "-p", "" + port, "--no-auth-warning"));
    command.addAll(List.of(options));
  }

  /** The program with its options, for a shell. */
  public List<String> command() {
    return List.copyOf(command);
  }

  /**
   * Runs a command, following a Cluster's redirections, and returns the lines of its reply.
   *
   * @throws IllegalStateException with Redis's message, if the reply is an error
   */
  public List<String> call(List<String> words) {
    return callBinary(words.stream().map(word -> word.getBytes(UTF_8)).toList());
  }

  /** Like {@link #call}. Each byte is passed as an escape, so the locale cannot alter it. */
  public List<String> callBinary(List<byte[]> words) {
    HexFormat escapes = HexFormat.of().withPrefix("\\x");
    List<String> all = new ArrayList<>(command);
    all.addAll(List.of("-c", "-e", "--raw", "--quoted-input"));
    words.forEach(word -> all.add('"' + escapes.formatHex(word) + '"'));
    return Programs.output(all).lines().filter(line -> !line.isEmpty()).toList();
  }

  private static String binary() {
    List<String> names = List.of("redis-cli", "valkey-cli");
    Stream<Path> beside =
        LocalRedis.binary().stream()
            .flatMap(server -> names.stream().map(Path.of(server)::resolveSibling))
            .filter(Files::isExecutable);
    return Stream.concat(beside, names.stream().flatMap(name -> Programs.onPath(name).stream()))
        .findFirst()
        .orElseThrow(() -> new IllegalStateException("No redis-cli found: put it on the PATH."))
        .toString();
  }
}
