package io.l1l2.cli;

import static io.l1l2.cli.Shop.soon;
import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.cli.Shop.Result;
import io.l1l2.testkit.FaultProxy;
import io.l1l2.testkit.RedisServer;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class MainTest {
  private final RedisServer redis = RedisServer.start();
  @AutoClose private final Shop shop = new Shop(redis);

  @Test
  void aMistypedNamespaceIsNamedAndStaysEmpty() {
    for (String command :
        List.of(
            "nodes",
            "inspect a b",
            "changes",
            "invalidate key a b",
            "invalidate tag a",
            "invalidate cache a --wait",
            "bypass",
            "bypass a --for 1m",
            "bypass a --off")) {
      assertFails(command, Exit.NO_NAMESPACE, "has no namespace 'shop'");
    }
    assertThat(shop.run("doctor").out()).containsPattern("namespace +warn");
    assertThat(redis.number("DBSIZE")).isZero();
  }

  @Test
  void aWrongCommandSaysWhatIsWrong() {
    assertThat(shop.run().exit()).isEqualTo(Exit.USAGE);
    assertThat(shop.run("invalidate", "key", "--help").out())
        .contains("--wait", "--redis")
        .doesNotContain("${");
    assertFails("invalidate", Exit.USAGE, "subcommand");
    assertFails("invalidate key flags", Exit.USAGE, "KEY");
    assertFails("invalidate cache flags acme", Exit.USAGE, "acme");
    assertFails("invalidate key flags " + "k".repeat(2000), Exit.USAGE, "exceeds the limit");
    assertFails("bypass flags", Exit.USAGE, "--for or --off");
    assertFails("bypass flags --for 15", Exit.USAGE, "no time like");
    assertFails("changes --last 0", Exit.USAGE, "from 1 to");
    assertFails("nodes --redis " + redis.uri().replace("//", "//a:b@"), Exit.USAGE, "PASSWORD");
    shop.environment.remove("L1L2_REDIS_PASSWORD");
    assertFails("nodes", Exit.USAGE, "needs a password");
    shop.environment.clear();
    assertFails("nodes", Exit.USAGE, "L1L2_REDIS");
  }

  @Test
  void aRedisThatCannotBeUsedIsNamedWithoutThePassword() {
    shop.environment.put("L1L2_REDIS_PASSWORD", "hunter2");
    assertThat(assertFails("nodes", Exit.REDIS, "WRONGPASS").err()).doesNotContain("hunter2");
    redis.kill();
    assertFails("doctor", Exit.REDIS, ":" + redis.port());
  }

  @Test
  void aFailedCheckIsAnExitCode() {
    redis.call("ACL", "SETUSER", "shop", "-rpush");
    Result result = shop.run("doctor");
    assertThat(result.exit()).isEqualTo(Exit.NOT_WELL);
    assertThat(result.out()).containsPattern("rights +fail .* rpush");
  }

  @Test
  void aSilentNodeIsOwedThenWaitedOutAndOverdue() {
    try (var proxy = FaultProxy.to(redis.port())) {
      shop.node(Shop.settings("frozen", proxy.uri()))
          .define("flags", String.class, String.class)
          .localTtl(Duration.ofSeconds(1))
          .build();
      soon().until(() -> shop.run("nodes").out().matches("(?s).* 1\\.0s +ok.*"));
      proxy.blackHole();

      Result owed = shop.run("invalidate", "key", "flgas", "acme", "--timeout", "300ms");
      assertThat(owed.exit()).isEqualTo(Exit.NOT_WELL);
      assertThat(owed.out()).containsPattern("frozen +owed");
      assertThat(owed.err()).contains("no value of a cache 'flgas'");
      Result silent = shop.run("inspect", "flags", "acme", "--timeout", "100ms");
      assertThat(silent.exit()).isEqualTo(Exit.NOT_WELL);
      assertThat(silent.out()).containsPattern("frozen +silent");
      Result waited = shop.run("--json", "invalidate", "tag", "a", "--wait");
      assertThat(waited.exit()).isZero();
      assertThat(json(waited.out()).at("/waitedOut/0/name").asString()).isEqualTo("frozen");
      soon().until(() -> shop.run("nodes"), it -> it.exit() == 1 && it.out().contains("overdue"));
      proxy.heal();
    }
  }

  @Test
  void namesAndKeysCannotSteerTheTerminal() {
    String nasty = "\033[2J\r\n\177\u009B\u202E\u2066\u200B\u2028\\é";
    var flags = shop.flagsOn("pod" + nasty);
    flags.invalidate(nasty);
    shop.run("bypass", nasty, "--for", "1m");

    for (String command : List.of("nodes", "changes", "bypass", "inspect flags " + nasty)) {
      assertThat(shop.run(command.split(" ")).out())
          .contains("\\u001B[2J\\u000D\\u000A\\u007F\\u009B\\u202E\\u2066\\u200B\\u2028\\\\é")
          .matches("[ -~é\n]*");
      assertThat(shop.run(("--json " + command).split(" ")).out()).matches("[ -~\n]+");
    }
    assertThat(shop.run("nodes", nasty).err()).matches("[ -~é\n]+");
    JsonNode change = json(shop.run("changes", "--last", "1", "--json").out());
    assertThat(change.get("name").asString()).isEqualTo(nasty);
    assertThat(change.get("node").asString()).isEqualTo("pod" + nasty);
    assertThat(change.get("time").asString()).endsWith("Z");
  }

  @Test
  void keysAreTakenAsTheyAreGiven(@TempDir Path directory) throws IOException {
    shop.flagsOn("pod");
    String file = "@" + Files.writeString(directory.resolve("key"), "other");
    List<String> keys = List.of(file, "${user.name}", "-1", "\"quoted\"", " ", "", "k".repeat(300));
    for (String key : keys) {
      assertThat(shop.run("invalidate", "key", "--", "flags", key).exit()).isZero();
    }

    assertThat(shop.run("changes", "--json", "--last", "" + keys.size()).out().lines())
        .map(line -> json(line).get("name").asString())
        .isEqualTo(keys);
    assertThat(shop.run("changes").out()).contains("\\u0020", "''", "k".repeat(300));
  }

  @Test
  void followingOutlastsAnOutage() throws Exception {
    var flags = shop.flagsOn("pod");
    var out = new StringWriter();
    var err = new StringWriter();
    try (var proxy = FaultProxy.to(redis.port())) {
      var result =
          new FutureTask<>(() -> shop.run(out, err, "changes", "-f", "--redis", proxy.uri()));
      var following = new Thread(result);
      following.start();
      try {
        soon().until(() -> out.toString().contains("reset"));
        proxy.refuse();
        proxy.cut();
        flags.invalidate("meanwhile");
        soon().until(() -> err.toString().contains("Still trying"));
        proxy.heal();
        soon().until(() -> out.toString().contains("meanwhile"));
      } finally {
        following.interrupt();
      }
      assertThat(result.get().err()).hasLineCount(1);
    }
  }

  @Test
  void takesRedissonsOwnConfig(@TempDir Path directory) throws IOException {
    shop.flagsOn("pod");
    shop.environment.remove("L1L2_REDIS");
    Path yaml = directory.resolve("redisson.yaml");
    assertFails("nodes --redisson-config " + yaml, Exit.USAGE, "NoSuchFile");
    Files.writeString(yaml, "singleServerConfig:\n  address: \"" + redis.uri() + "\"\n");
    assertThat(shop.run("nodes", "--redisson-config", yaml.toString()).out()).contains("pod");
  }

  private Result assertFails(String command, int exit, String cause) {
    Result result = shop.run(command.split(" "));
    assertThat(result.exit()).as("%s gave %s", command, result).isEqualTo(exit);
    assertThat(result.err()).contains(cause);
    assertThat(result.out()).isEmpty();
    return result;
  }

  private static JsonNode json(String text) {
    return JsonMapper.shared().readTree(text);
  }
}
