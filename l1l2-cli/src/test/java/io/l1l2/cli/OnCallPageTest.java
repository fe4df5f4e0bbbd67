package io.l1l2.cli;

import static io.l1l2.cli.Shop.soon;
import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.cache.TieredCache;
import io.l1l2.testkit.RedisCluster;
import io.l1l2.testkit.RedisSentinel;
import io.l1l2.testkit.RedisServer;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

/** Runs every command of docs/on-call.md, in its order, and checks what each one does. */
class OnCallPageTest {
  private Shop shop;
  private TieredCache<String, Integer> flags;

  @Test
  void onOneServer() throws Exception {
    try (var single = new Shop(RedisServer.start())) {
      followThePage(single, 4);
    }
  }

  @Test
  void underSentinel() throws Exception {
    try (var sentinel = new Shop(RedisSentinel.start())) {
      followThePage(sentinel, 1);
      sentinel.redis.masters().get(0).call("ACL", "SETUSER", "shop", "+info");
      assertThat(sentinel.run("doctor").out()).containsPattern("replication +warn");
    }
  }

  @Test
  void inACluster() throws Exception {
    try (var cluster = new Shop(RedisCluster.start())) {
      followThePage(cluster, 32);
      for (RedisServer master : cluster.redis.masters()) {
        assertThat(cluster.run("doctor", "--redis", master.uri()).out())
            .containsPattern("connection +fail .*redis-cluster://");
      }
    }
  }

  private void followThePage(Shop on, int shards) throws Exception {
    shop = on;
    flags = shop.flagsOn(Shop.settings("pod-1", shop.redis.uri()).shards(shards));
    for (String command : commands()) {
      check(command, command.split(" "));
    }
    assertThat(shop.redis.nodes())
        .flatMap(server -> (List<?>) server.call("ACL", "LOG", "128"))
        .map(entry -> ((List<?>) entry).get(((List<?>) entry).indexOf("object") + 1).toString())
        .as("What Redis refused")
        .isSubsetOf("eval", "pubsub|numpat", "info");
  }

  private void check(String command, String[] args) throws Exception {
    String key = command.contains("checkout") ? "checkout" : "acme";
    int before = flags.get(key);
    switch (command) {
      case "inspect flags acme" ->
          soon()
              .untilAsserted(
                  () ->
                      assertThat(output(args))
                          .containsPattern(
                              "\\(Redis\\) +depends on tags +(\\w{16}) .*\\R pod-1 +current +\\1 "));
      case "bypass flags --for 15m" -> {
        assertThat(output(args)).containsPattern("flags +1[45]m");
        soon().until(() -> !flags.get(key).equals(flags.get(key)));
      }
      case "bypass flags --off" -> {
        assertThat(output(args)).contains("No cache is bypassed");
        soon().until(() -> flags.get(key).equals(flags.get(key)));
      }
      case "bypass" ->
          assertThat(output(args))
              .contains(flags.get(key) == before ? "No cache is bypassed" : "flags");
      case "changes flags acme" ->
          assertThat(output(args))
              .containsPattern("Z +cli:\\S+ +key +flags +acme")
              .doesNotContain("checkout");
      case "changes --last 100 --json" -> assertThat(output(args)).contains("\"checkout\"");
      case "changes --follow" -> follow(args);
      case "nodes" -> assertThat(output(args)).containsPattern("pod-1 .* ok").hasLineCount(2);
      case "doctor" ->
          assertThat(output(args).lines().filter(line -> line.matches(".* rights +ok .*")))
              .hasSameSizeAs(shop.redis.masters());
      default -> {
        assertThat(command).as("A command that this test knows").matches("invalidate .* --wait.*");
        assertThat(output(args)).containsPattern("pod-1 +confirmed").contains("in force on every");
        assertThat(flags.get(key)).isGreaterThan(before);
      }
    }
  }

  private void follow(String[] args) throws Exception {
    var out = new StringWriter();
    var result = new FutureTask<>(() -> shop.run(out, new StringWriter(), args));
    var following = new Thread(result);
    following.start();
    try {
      soon().until(() -> out.toString().contains("TIME"));
      flags.invalidate("later");
      soon().until(() -> out.toString().contains("later"));
    } finally {
      following.interrupt();
    }
    assertThat(result.get().out()).containsOnlyOnce("later").containsOnlyOnce("TIME");
  }

  private String output(String[] args) {
    Shop.Result result = shop.run(args);
    assertThat(result.exit()).as("%s gave %s", List.of(args), result).isZero();
    return result.out();
  }

  private static List<String> commands() throws IOException {
    List<String> commands =
        Files.readAllLines(Path.of("../docs/on-call.md")).stream()
            .filter(line -> line.startsWith("l1l2 "))
            .map(line -> line.substring("l1l2 ".length()))
            .toList();
    assertThat(commands).isNotEmpty();
    return commands;
  }
}
