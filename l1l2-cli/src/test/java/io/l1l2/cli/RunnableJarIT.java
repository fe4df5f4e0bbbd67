package io.l1l2.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.l1l2.testkit.RedisServer;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The jar that the build has made, as a process of its own. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class RunnableJarIT {
  @AutoClose private final Shop shop = new Shop(RedisServer.start());
  private final List<Process> started = new ArrayList<>();

  @AfterEach
  void endProcesses() {
    started.forEach(Process::destroyForcibly);
  }

  @Test
  void invalidatesEverywhereAndFollowsUntilItsPipeCloses() throws Exception {
    var flags = shop.flagsOn("pod-1");
    int before = flags.get("acme");
    Process following = start("changes", "--follow", "--json");

    Process invalidating = start("invalidate", "key", "flags", "acme", "--wait");
    assertThat(new String(invalidating.getInputStream().readAllBytes(), UTF_8))
        .containsPattern("pod-1 +confirmed")
        .as("Its output, with no stray log line")
        .hasLineCount(3);
    assertThat(invalidating.waitFor()).isZero();
    assertThat(flags.get("acme")).isGreaterThan(before);

    try (BufferedReader lines = following.inputReader(UTF_8)) {
      assertThat(lines.readLine()).contains("\"kind\":\"RESET\"");
      assertThat(lines.readLine()).contains("\"name\":\"acme\"");
    }
    flags.invalidate("unread");
    assertThat(following.waitFor()).isZero();
  }

  @Test
  void exitsWithTheCodeOfItsFailure() throws Exception {
    Process process = start("nodes");
    assertThat(process.inputReader(UTF_8).readLine()).contains("has no namespace 'shop'");
    assertThat(process.waitFor()).isEqualTo(Exit.NO_NAMESPACE);
  }

  private Process start(String... args) throws IOException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    var builder =
        new ProcessBuilder(java, "-XX:TieredStopAtLevel=1", "-jar", "target/l1l2-cli.jar");
    builder.command().addAll(List.of(args));
    builder.environment().clear();
    builder.environment().putAll(shop.environment);
    Process process = builder.redirectErrorStream(true).start();
    started.add(process);
    return process;
  }
}
