package io.l1l2.testkit;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** For scripts: runs a command with the URI of a fresh Redis as its last argument. */
public final class WithRedis {
  private WithRedis() {}

  /**
   * Fails unless the command succeeds within a minute and writes a cache entry. A cache works
   * without Redis too, so success alone would not show that it connected.
   */
  public static void main(String[] args) throws IOException, InterruptedException {
    try (var redis = RedisServer.start()) {
      List<String> command = new ArrayList<>(List.of(args));
      command.add(redis.uri());
      Process process = new ProcessBuilder(command).inheritIO().start();
      if (!process.waitFor(Waiting.LIMIT.toSeconds(), TimeUnit.SECONDS)) {
        process.destroyForcibly();
        throw new IllegalStateException("The command did not end within " + Waiting.LIMIT);
      }
      if (process.exitValue() != 0) {
        throw new IllegalStateException("The command ended with code " + process.exitValue());
      }
      if (redis.strings("KEYS", "l1l2:*}:[eg]:*").isEmpty()) {
        throw new IllegalStateException("The command wrote no cache entry to Redis");
      }
    }
  }
}
