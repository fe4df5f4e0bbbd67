package io.l1l2.operations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.l1l2.bus.Keyspace;
import io.l1l2.bus.Script;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.redisson.RedissonKeys;
import org.redisson.RedissonObject;
import org.redisson.api.RedissonClient;
import org.redisson.api.options.KeysOptions;
import org.redisson.client.codec.ByteArrayCodec;
import org.redisson.client.protocol.RedisCommand;
import org.redisson.client.protocol.RedisCommands;
import org.redisson.command.CommandAsyncExecutor;
import org.redisson.connection.ConnectionManager;
import org.redisson.connection.MasterSlaveEntry;

/**
 * Asks one shard's master, and waits for its answer. It goes past the bus, whose scripts all repair
 * what they find: they create a missing log and delete foreign data.
 */
final class ShardReader {
  static final Duration TIMEOUT = Duration.ofSeconds(5);

  private static final String NO_MASTER = "none";
  private static final String LOOK = Script.resource(ShardReader.class, "look");
  private static final RedisCommand<byte[]> INFO = new RedisCommand<>("INFO");

  private final RedissonClient client;
  private final CommandAsyncExecutor executor;
  private final int shard;
  private final String prefix;

  ShardReader(RedissonClient client, Keyspace keyspace, int shard) {
    this.client = client;
    var options = KeysOptions.defaults().retryAttempts(0).timeout(TIMEOUT);
    executor = ((RedissonKeys) client.getKeys(options)).getCommandExecutor();
    this.shard = shard;
    prefix = keyspace.prefix(shard);
  }

  /** The text of a script beside this class, on top of {@code look.lua} and the given fragment. */
  static String script(String name, String fragment) {
    return Script.load(ShardReader.class, name, LOOK, fragment).body();
  }

  /**
   * Runs a script that answers with a list of strings.
   *
   * @param keys what follows the shard's prefix, for each key after the head and the log
   */
  List<String> run(String script, List<String> keys, Object... args) {
    try {
      return eval(script, keys.stream(), args);
    } catch (IllegalStateException e) {
      if (!isCrossSlot(e)) {
        throw e;
      }
      // The server's hash tags run to a key's last brace, so nodes have escaped the others.
      return eval(script, keys.stream().map(key -> key.replace("}", "%7D")), args);
    }
  }

  /** Loads a script, which is the first thing that a wrong kind of server refuses. */
  void load(String script) {
    await(
        () ->
            executor.writeAsync(
                stored("log"), ByteArrayCodec.INSTANCE, RedisCommands.SCRIPT_LOAD, script));
  }

  /** Whether the server refuses to read keys of two slots at once, as only a Cluster's nodes do. */
  boolean isInCluster() {
    Object[] keys = {stored("none"), stored("none").replace("}", "-}")};
    try {
      await(
          () ->
              executor.writeAsync(
                  stored("log"), ByteArrayCodec.INSTANCE, RedisCommands.MGET, keys));
      return false;
    } catch (IllegalStateException e) {
      // A user that may not MGET is the matter of another check.
      return isCrossSlot(e);
    }
  }

  private static boolean isCrossSlot(IllegalStateException failure) {
    return String.valueOf(failure.getMessage()).contains("CROSSSLOT");
  }

  String info() {
    byte[] text = await(() -> executor.writeAsync(stored("log"), ByteArrayCodec.INSTANCE, INFO));
    return new String(text, UTF_8);
  }

  /** The master's address. */
  String server() {
    ConnectionManager topology = executor.getConnectionManager();
    MasterSlaveEntry entry = topology.getEntry(topology.calcSlot(stored("log")));
    InetSocketAddress address = entry == null ? null : entry.getClient().getAddr();
    return address == null ? NO_MASTER : address.getHostString() + ":" + address.getPort();
  }

  private List<String> eval(String script, Stream<String> rests, Object... args) {
    List<Object> keys =
        Stream.concat(Stream.of("head", "log"), rests)
            .<Object>map(rest -> stored(rest).getBytes(UTF_8))
            .toList();
    Object[] words = Stream.of(args).map(arg -> arg.toString().getBytes(UTF_8)).toArray();
    // Redisson's "write" only picks the master.
    List<byte[]> reply =
        await(
            () ->
                executor.evalWriteAsync(
                    stored("log"),
                    ByteArrayCodec.INSTANCE,
                    RedisCommands.EVAL_LIST,
                    script,
                    keys,
                    words));
    return reply.stream().map(bytes -> new String(bytes, UTF_8)).toList();
  }

  /** A key's name after the client's {@code NameMapper}. */
  private String stored(String rest) {
    return ((RedissonObject) client.getBucket(prefix + rest, ByteArrayCodec.INSTANCE)).getRawName();
  }

  private <T> T await(Supplier<Future<T>> call) {
    try {
      return call.get().get(TIMEOUT.toNanos(), NANOSECONDS);
    } catch (TimeoutException e) {
      throw new IllegalStateException(
          "Redis at %s did not answer within %d s".formatted(server(), TIMEOUT.toSeconds()), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted while waiting for Redis", e);
    } catch (ExecutionException | RuntimeException e) {
      throw server().equals(NO_MASTER)
          ? new IllegalStateException("No master that can be reached has shard " + shard, e)
          : RedisFailures.explained("Cannot use Redis at " + server(), e);
    }
  }
}
