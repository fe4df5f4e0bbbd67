package io.l1l2.it.promises;

import static io.l1l2.it.Rig.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.l1l2.cache.Read;
import io.l1l2.cache.TieredCache;
import io.l1l2.cache.TieredCaches;
import io.l1l2.it.Rig;
import io.l1l2.testkit.ChildJvm;
import io.l1l2.testkit.Gate;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** A node in its own process. It reads each key that it is sent, and prints the level and value. */
public final class ChildNode {
  static final Duration LOCAL_TTL = Duration.ofSeconds(1);

  private ChildNode() {}

  /** Takes the Redis URI and the file that is its source. Without that file, a load hangs. */
  public static void main(String[] args) throws IOException {
    Path source = Path.of(args[1]);
    try (TieredCaches caches =
        TieredCaches.builder()
            .redis(args[0])
            .namespace(Rig.NAMESPACE)
            .redisTimeout(Duration.parse(args[2]))
            .build()) {
      TieredCache<String, String> cache =
          caches
              .define(Rig.CACHE, String.class, String.class)
              .localTtl(LOCAL_TTL)
              .loadTimeout(Duration.ofMinutes(5))
              .build(
                  key -> {
                    if (!Files.exists(source)) {
                      System.out.println("loading");
                      new Gate().pass();
                    }
                    return Files.readString(source);
                  });
      eventually().until(() -> caches.stats().shardsDown() == 0);
      var lines = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      for (String key = lines.readLine(); key != null; key = lines.readLine()) {
        Read<String> read = cache.read(key);
        System.out.println(read.level() + " " + read.value());
      }
    }
  }

  static ChildJvm start(String uri, Path source, Duration redisTimeout) {
    return ChildJvm.start(
        List.of("-XX:TieredStopAtLevel=1"),
        ChildNode.class,
        uri,
        source.toString(),
        redisTimeout.toString());
  }
}
