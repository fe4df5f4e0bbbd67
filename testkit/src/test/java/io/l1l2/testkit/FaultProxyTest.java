package io.l1l2.testkit;

import static io.l1l2.testkit.Command.mentioning;
import static io.l1l2.testkit.Command.named;
import static io.l1l2.testkit.Command.script;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FaultProxyTest {
  private static final Duration A_WHILE = Duration.ofMillis(100);

  @AutoClose private final RedisServer redis = RedisServer.start();
  @AutoClose private final FaultProxy proxy = FaultProxy.to(redis.port());
  @AutoClose private final RedisConnection client = RedisConnection.to(proxy.port());

  @Test
  void cutsRefusesAndAcceptsAgain() {
    String large = "x".repeat(1_000_000);
    assertThat(client.call("ECHO", large)).isEqualTo(large);
    proxy.refuse();
    assertThatThrownBy(() -> RedisConnection.to(proxy.port())).hasMessageContaining("connect");
    assertThat(client.call("PING")).isEqualTo("PONG");
    proxy.cut();
    assertThatThrownBy(() -> client.call("PING")).isInstanceOf(UncheckedIOException.class);
    proxy.heal();
    assertThat(callAnew("PING")).isEqualTo("PONG");
  }

  @Test
  void delaysEachWay() {
    proxy.delay(A_WHILE);
    long start = System.nanoTime();
    client.call("PING");
    assertThat(System.nanoTime() - start).isGreaterThanOrEqualTo(2 * A_WHILE.toNanos());
  }

  @Test
  void aBlackHoleKeepsTrafficUntilItHeals() {
    client.call("PING");
    proxy.blackHole();
    try (var late = RedisConnection.to(proxy.port())) {
      client.send("INCR", "a");
      late.send("INCR", "b");
      await().during(A_WHILE).until(() -> redis.number("DBSIZE") == 0);
      proxy.heal();
      assertThat(List.of(client.receive(), late.receive())).containsExactly(1L, 1L);
    }
  }

  @Test
  void halfOpenConnectionsStaySilentWhileNewOnesWork() {
    client.call("PING");
    proxy.halfOpen();
    proxy.heal();
    client.send("INCR", "n");
    assertThat(callAnew("INCR", "n")).isEqualTo(1L);
    await().during(A_WHILE).until(() -> redis.text("GET", "n").equals("1"));
    redis.kill();
    await().during(A_WHILE).until(() -> proxy.connectionCount() == 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"2", "3"})
  void faultsOnlyMessages(String protocol) {
    client.call("HELLO", protocol);
    client.call("SSUBSCRIBE", "news", "{news}more");
    client.receive();

    proxy.dropMessages();
    redis.call("SPUBLISH", "news", "dropped");
    assertThat(client.call("PING", "first")).asString().contains("first");

    proxy.repeatMessages(2);
    redis.call("SPUBLISH", "news", "twice");
    assertThat(List.of(client.receive(), client.receive()))
        .containsOnly(List.of("smessage", "news", "twice"));

    proxy.heal();
    proxy.delayMessages(A_WHILE);
    long start = System.nanoTime();
    redis.call("SPUBLISH", "news", "late");
    assertThat(client.receive()).isEqualTo(List.of("smessage", "news", "late"));
    assertThat(System.nanoTime() - start).isGreaterThanOrEqualTo(A_WHILE.toNanos());

    Interception ping = proxy.holdReply(named("ping"));
    client.send("PING", "second");
    assertThat(ping.awaitReply()).asString().contains("second");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aHeldScriptRunsAfterItsClientHasGone(boolean cut) {
    String body = "#!lua\n-- l1l2 fill\nreturn redis.call('INCR', KEYS[1])";
    String sha = (String) callAnew("SCRIPT", "LOAD", body);
    Interception fill = proxy.holdRequest(script("fill").and(mentioning("late")));
    assertThat(client.call("EVALSHA", sha, "1", "early")).isEqualTo(1L);
    client.send("EVALSHA", sha, "1", "late");
    fill.awaitHeld();
    client.close();
    if (cut) {
      proxy.cut();
    }
    assertThat(redis.call("GET", "late")).isNull();
    fill.release();
    assertThat(fill.awaitReply()).isEqualTo(1L);
    await().until(() -> proxy.connectionCount() == 0);
  }

  @Test
  void findsTheRightRepliesInAPipeline() {
    Recording recording = proxy.record();
    proxy.runTwice(named("incr"));
    Interception held = proxy.holdReply(named("get"));
    client.send("INCR", "n");
    client.send("ECHO", "between");
    client.send("GET", "n");
    assertThat(held.awaitReply()).isEqualTo("2");
    assertThat(List.of(client.receive(), client.receive())).containsExactly(2L, "between");
    held.drop();
    assertThatThrownBy(client::receive).isInstanceOf(UncheckedIOException.class);
    assertThat(recording.commands())
        .extracting(Command::name)
        .containsExactly("INCR", "INCR", "ECHO", "GET");
  }

  @Test
  void aDroppedRequestNeverRuns() {
    Interception held = proxy.holdRequest(named("set"));
    client.send("SET", "key", "value");
    held.awaitHeld();
    held.drop();
    assertThatThrownBy(client::receive).isInstanceOf(UncheckedIOException.class);
    assertThat(proxy.commandCount()).isZero();
  }

  private Object callAnew(String... command) {
    try (var connection = RedisConnection.to(proxy.port())) {
      return connection.call(command);
    }
  }
}
