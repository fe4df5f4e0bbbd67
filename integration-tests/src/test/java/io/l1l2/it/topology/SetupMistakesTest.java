package io.l1l2.it.topology;

import static io.l1l2.it.Rig.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.l1l2.it.Rig;
import io.l1l2.testkit.RedisServer;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A mistake in the set-up stops the start, with a message that names it and no password. */
class SetupMistakesTest {
  private static final String SECRET = "hunter2";

  @RegisterExtension final Rig rig = new Rig();

  @Test
  void aWrongPassword() {
    assertRefused(rig, withSecret(protectedServer().uri()), "user name or password");
  }

  @Test
  void aMissingPassword() {
    assertRefused(rig, protectedServer().uri(), "needs a password");
  }

  @Test
  void aPasswordForAServerThatHasNone() {
    assertRefused(rig, withSecret(rig.redis().uri()), "password");
  }

  @Test
  void aDatabaseThatDoesNotExist() {
    assertRefused(rig, rig.redis().uri() + "/99", "no database");
  }

  @ParameterizedTest
  @CsvSource({
    "resetchannels, channel",
    "-ssubscribe, ssubscribe",
    "-spublish, spublish",
    "-mget, mget",
    "resetkeys, key",
    "-evalsha, evalsha",
    "-script, script"
  })
  void aMissingRight(String rule, String named) {
    String uri = DocumentedAcl.install(rig.redis()).replace(DocumentedAcl.password(), SECRET);
    rig.redis().call("ACL", "SETUSER", DocumentedAcl.user(), ">" + SECRET, rule);

    assertRefused(rig, uri, "lacks a right", named);
  }

  @Test
  void aClusterUriThatNamesAStandaloneServer() {
    assertRefused(rig, rig.redis().uri().replace("redis:", "redis-cluster:"), "redis://");
  }

  @Test
  void aSentinelUriThatNamesAStandaloneServer() {
    assertRefused(
        rig, rig.redis().uri().replace("redis:", "redis-sentinel:") + "/main", "Sentinel");
  }

  @Test
  void aServerOlderThanRedis7() throws IOException {
    ServerSocket server =
        rig.closing(new ServerSocket(0, 50, InetAddress.getAllByName("127.0.0.1")[0]));
    Future<?> unused =
        rig.inBackground(
            () -> {
              while (true) {
                Socket client = server.accept();
                Future<?> unusedAnswers = rig.inBackground(() -> answerLikeRedis6(client));
              }
            });

    assertRefused(rig, withSecret("redis://127.0.0.1:" + server.getLocalPort()), "Redis 7.0");
  }

  /** On a busy machine, a first start can stop waiting before Redis has answered. */
  static void assertRefused(Rig rig, String uri, String... causes) {
    Throwable refusal =
        eventually().pollInSameThread().until(() -> start(rig, uri), thrown -> thrown != null);
    assertThat(refusal)
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContainingAll(causes)
        .hasMessageNotContaining(SECRET)
        .hasNoCause();
  }

  private static Throwable start(Rig rig, String uri) {
    return catchThrowable(() -> Pair.node(rig, DocumentedAcl.NAMESPACE, b -> b.redis(uri)));
  }

  private RedisServer protectedServer() {
    return rig.closing(RedisServer.start("--requirepass", "another"));
  }

  private static String withSecret(String uri) {
    return uri.replace("://", "://:" + SECRET + "@");
  }

  /** The error texts are those of Redis 6.2. */
  private static Void answerLikeRedis6(Socket client) throws IOException {
    try (client) {
      var in = new BufferedReader(new InputStreamReader(client.getInputStream(), ISO_8859_1));
      for (String header = in.readLine(); header != null; header = in.readLine()) {
        List<String> words = new ArrayList<>();
        for (int left = Integer.parseInt(header.substring(1)); left > 0; left--) {
          var word = new StringBuilder();
          for (int length = Integer.parseInt(in.readLine().substring(1)); length > 0; length--) {
            word.append((char) in.read());
          }
          in.readLine();
          words.add(word.toString());
        }
        String reply =
            switch (words.get(0)) {
              case "PING" -> "+PONG";
              case "EVALSHA" -> "-NOSCRIPT No matching script. Please use EVAL.";
              case "SCRIPT", "EVAL" ->
                  "-ERR Error compiling script (new function): user_script:1:"
                      + " unexpected symbol near '#' ";
              default -> "+OK";
            };
        client.getOutputStream().write((reply + "\r\n").getBytes(ISO_8859_1));
      }
    }
    return null;
  }
}
