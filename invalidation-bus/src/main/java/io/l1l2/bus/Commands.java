package io.l1l2.bus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.redisson.RedissonKeys;
import org.redisson.api.RedissonClient;
import org.redisson.api.options.OptionalOptions;
import org.redisson.api.options.OptionalParams;
import org.redisson.client.codec.ByteArrayCodec;
import org.redisson.client.protocol.RedisCommands;
import org.redisson.command.CommandAsyncExecutor;
import org.redisson.config.NameMapper;

/**
 * Sends commands to a shard's master. They go straight to Redisson's executor: {@code RScript} and
 * {@code RBuckets} would copy every argument twice, and the latter may read from a replica.
 */
final class Commands {
  /** How long Redisson keeps listening for a reply that its caller has given up on. */
  private static final Duration LATE_REPLY_WINDOW = Duration.ofSeconds(2);

  private record Client(CommandAsyncExecutor executor, NameMapper names) {}

  private final Duration timeout;
  private volatile @Nullable Client client;

  Commands(Duration timeout) {
    this.timeout = timeout;
  }

  /** Called once, before any shard is up. */
  void attach(RedissonClient redisson) {
    // Retries and timeout are set here so that a borrowed client's own do not matter.
    var options =
        OptionalOptions.defaults().retryAttempts(0).timeout(timeout.plus(LATE_REPLY_WINDOW));
    client =
        new Client(
            ((RedissonKeys) redisson.getKeys()).getCommandExecutor().copy((OptionalParams) options),
            redisson.getConfig().getNameMapper());
  }

  /** A key as it is sent. */
  byte[] key(String name) {
    return requireNonNull(client).names().map(name).getBytes(UTF_8);
  }

  /** Loads a script, so that its first caller saves two round trips. */
  void preload(Shard shard, Script script) {
    var unused =
        executor()
            .writeAsync(
                route(shard), ByteArrayCodec.INSTANCE, RedisCommands.SCRIPT_LOAD, script.body());
  }

  CompletableFuture<List<Object>> eval(
      Shard shard, Script script, List<Object> keys, List<Object> args) {
    return executor()
        .<List<Object>, List<Object>>evalWriteAsync(
            route(shard),
            ByteArrayCodec.INSTANCE,
            RedisCommands.EVAL_LIST,
            script.body(),
            keys,
            args.toArray())
        .toCompletableFuture();
  }

  CompletableFuture<List<@Nullable Object>> mget(Shard shard, List<Object> keys) {
    return executor()
        .<List<Object>, List<@Nullable Object>>writeAsync(
            route(shard), ByteArrayCodec.INSTANCE, RedisCommands.MGET, keys.toArray())
        .toCompletableFuture();
  }

  private CommandAsyncExecutor executor() {
    return requireNonNull(client).executor();
  }

  private String route(Shard shard) {
    return requireNonNull(client).names().map(shard.logKey);
  }
}
