package io.l1l2.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class RedisServerTest {
  @Test
  void restartsFromItsLastSnapshotAndLeavesNoFiles() {
    Path directory;
    try (var redis = RedisServer.start("--requirepass", "secret")) {
      directory = Path.of(redis.strings("CONFIG", "GET", "dir").get(1));
      redis.call("SET", "key", "old");
      redis.call("SAVE");
      redis.call("SET", "key", "new");
      redis.kill();
      assertThatThrownBy(() -> redis.call("PING")).isInstanceOf(UncheckedIOException.class);
      redis.restart();
      assertThat(redis.call("GET", "key")).isEqualTo("old");
    }
    assertThat(directory).doesNotExist();
  }

  @Test
  void carriesBytesErrorsAndStatistics() {
    try (var redis = RedisServer.start()) {
      redis.resetStats();
      byte[] value = {0, -1, '\r', '\n'};
      assertThat(redis.callBinary("ECHO".getBytes(UTF_8), value)).isEqualTo(value);
      assertThat(redis.commandStats()).containsExactly(entry("echo", 1L));
      assertThat(redis.infoNumber("tcp_port")).isEqualTo(redis.port());
      assertThatThrownBy(() -> redis.call("NONSENSE")).hasMessageContaining("unknown command");
    }
  }

  @Test
  void explainsABadSetting() {
    assertThatThrownBy(() -> RedisServer.start("--maxmemory", "plenty"))
        .hasMessageContaining("must be a memory value");
  }

  @Test
  void movesOnWhenItLosesTheRaceForAPort() throws Exception {
    var attempts = new AtomicInteger();
    try (ServerSocket rival = Loopback.listen(0);
        RedisServer redis =
            Loopback.onFreePort(
                port ->
                    RedisServer.startMember(
                        attempts.getAndIncrement() == 0 ? rival.getLocalPort() : port,
                        "",
                        List.of()))) {
      assertThat(redis.port()).isNotEqualTo(rival.getLocalPort());
      assertThat(redis.call("PING")).isEqualTo("PONG");
    }
  }

  @Test
  void speaksTls() throws Exception {
    try (var redis = RedisServer.startTls();
        Socket socket =
            redis
                .certificate()
                .sslContext()
                .getSocketFactory()
                .createSocket(Loopback.HOST, redis.port())) {
      socket.getOutputStream().write("PING\r\n".getBytes(UTF_8));
      assertThat(socket.getInputStream().readNBytes(5)).asString(UTF_8).isEqualTo("+PONG");
      assertThat(redis.uri()).startsWith("rediss://");
    }
  }
}
