package io.l1l2.it.topology;

import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.testkit.RedisServer;
import io.l1l2.testkit.RedisTopology;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The {@code ACL SETUSER} command in docs/redis.md. */
public final class DocumentedAcl {
  static final String NAMESPACE = "shop";

  private DocumentedAcl() {}

  static List<String> words() {
    try {
      Matcher command =
          Pattern.compile("(?m)^ACL SETUSER [^`]*")
              .matcher(Files.readString(Path.of("../docs/redis.md")));
      assertThat(command.find()).as("docs/redis.md has an ACL SETUSER command").isTrue();
      return List.of(command.group().strip().split("\\s+"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static String user() {
    return words().get(2);
  }

  static String password() {
    return words().stream().filter(w -> w.startsWith(">")).findFirst().orElseThrow().substring(1);
  }

  static List<String> commands() {
    return words().stream().filter(w -> w.startsWith("+")).map(w -> w.substring(1)).toList();
  }

  /** Creates the user on every node, and returns the URI that logs in as it. */
  public static String install(RedisTopology redis) {
    for (RedisServer node : redis.nodes()) {
      node.call(words().toArray(String[]::new));
      node.call("ACL", "LOG", "RESET");
    }
    return redis.uri().replace("://", "://" + user() + ":" + password() + "@");
  }

  /** What the user was refused, apart from two probes that Redisson does without. */
  public static List<String> denials(RedisTopology redis) {
    return redis.nodes().stream()
        .flatMap(node -> ((List<?>) node.call("ACL", "LOG", "128")).stream())
        .map(entry -> (List<?>) entry)
        .map(entry -> (String) entry.get(entry.indexOf("object") + 1))
        .filter(object -> !List.of("eval", "pubsub|numpat").contains(object))
        .toList();
  }
}
