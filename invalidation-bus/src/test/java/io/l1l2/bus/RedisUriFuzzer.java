package io.l1l2.bus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URLEncoder;
import java.util.List;
import org.redisson.config.Config;

/** Fuzzes the reader of Redis URIs, and connects to nothing. {@code scripts/fuzz} runs it. */
public final class RedisUriFuzzer {
  private static final String SECRET = "hunter2";

  private RedisUriFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    String text = new String(input, UTF_8);
    for (String start : List.of("", "redis-sentinel://:" + SECRET, "rediss-cluster://:" + SECRET)) {
      try {
        Config unused = RedisUri.toConfig(start + text);
      } catch (IllegalArgumentException refused) {
        assertThat(refused).hasMessageStartingWith("Not a Redis URI").hasNoCause();
        assertThat(refused).hasMessageNotContaining(SECRET);
      }
    }
    if (!text.isEmpty()) {
      String escaped = URLEncoder.encode(text, UTF_8).replace("+", "%20");
      Config config = RedisUri.toConfig("redis://" + escaped + ":" + escaped + "@127.0.0.1");
      assertThat(config.getUsername()).isEqualTo(text);
      assertThat(config.getPassword()).isEqualTo(text);
    }
  }
}
