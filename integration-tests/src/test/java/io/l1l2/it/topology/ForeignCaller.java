package io.l1l2.it.topology;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.testkit.RedisCli;
import io.l1l2.testkit.RedisTopology;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A program in another language: {@code redis-cli} with the script of docs/fleet.md. */
final class ForeignCaller {
  static final Path SCRIPT = Path.of("../other-languages/invalidate-v1.lua");
  static final String NAME = "billing";

  final RedisCli cli;
  final String sha;
  private final String namespace;

  ForeignCaller(RedisTopology redis, RedisCli cli, String namespace) {
    this.cli = cli;
    this.namespace = namespace;
    String script = read(SCRIPT);
    sha = redis.masters().stream().map(m -> m.text("SCRIPT", "LOAD", script)).toList().get(0);
  }

  ForeignCaller(RedisTopology redis, String namespace) {
    this(redis, new RedisCli(redis.masters().get(0).port()), namespace);
  }

  /** Calls as the user of the documented ACL line, which must have been installed. */
  static ForeignCaller underAcl(RedisTopology redis) {
    int port = redis.masters().get(0).port();
    var cli = new RedisCli(port, "--user", DocumentedAcl.user(), "-a", DocumentedAcl.password());
    return new ForeignCaller(redis, cli, DocumentedAcl.NAMESPACE);
  }

  void invalidate(String... target) {
    assertThat(call(List.of(), target)).containsExactly("OK");
  }

  /** Returns the number of calls. */
  int invalidateInSteps(String... target) {
    return stepsFrom("l1l2:1:" + namespace + ":{460}:head", target);
  }

  int stepsFrom(String firstKey, String... target) {
    int calls = 0;
    for (List<String> keys = List.of(firstKey); !keys.isEmpty(); calls++) {
      keys = call(keys, target);
    }
    return calls;
  }

  List<String> call(List<String> keys, String... target) {
    List<String> words = new ArrayList<>(List.of("EVALSHA", sha, "" + keys.size()));
    words.addAll(keys);
    words.addAll(List.of(namespace, NAME));
    words.addAll(List.of(target));
    return cli.call(words);
  }

  /** Runs the page's shell block with this index, beside the script, on this caller's server. */
  String runDocumented(int block) throws IOException, InterruptedException {
    String commands =
        read(Path.of("../docs/fleet.md")).split("```sh\n", -1)[block + 1].split("```", -1)[0];
    List<String> bash = new ArrayList<>(List.of("bash", "-ec"));
    bash.add("cli=(\"$@\"); redis-cli() { \"${cli[@]}\" \"$@\"; }\n" + commands);
    bash.add("bash");
    bash.addAll(cli.command());
    return run(bash);
  }

  /** Runs a program in the script's directory, and returns its output once it has succeeded. */
  static String run(List<String> command) throws IOException, InterruptedException {
    Process process =
        new ProcessBuilder(command)
            .directory(SCRIPT.getParent().toFile())
            .redirectErrorStream(true)
            .start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }

  static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
