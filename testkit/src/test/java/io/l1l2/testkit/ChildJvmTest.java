package io.l1l2.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ChildJvmTest {
  /** Starts a Redis, says where, and echoes. */
  public static final class Child {
    public static void main(String[] arguments) {
      RedisServer redis = RedisServer.start();
      System.out.println(redis.port());
      System.out.println(redis.strings("CONFIG", "GET", "dir").get(1));
      new BufferedReader(new InputStreamReader(System.in, UTF_8))
          .lines()
          .forEach(System.out::println);
    }

    private Child() {}
  }

  @Test
  void talksFreezesAndTakesItsServersWithItWhenKilled() {
    try (var child = ChildJvm.start(Child.class);
        var redis = RedisConnection.to(Integer.parseInt(child.receive()))) {
      Path directory = Path.of(child.receive());
      assertThat(child.ask("héllo")).isEqualTo("héllo");

      child.pause();
      child.send("frozen");
      assertThatThrownBy(() -> child.receive(Duration.ofMillis(200)))
          .hasMessageContaining("said nothing");
      child.resume();
      assertThat(child.receive()).isEqualTo("frozen");

      child.kill();
      assertThatThrownBy(child::receive).hasMessageContaining("has ended");
      await().until(() -> Files.notExists(directory));
      assertThatThrownBy(() -> redis.call("PING")).isInstanceOf(UncheckedIOException.class);
    }
  }
}
