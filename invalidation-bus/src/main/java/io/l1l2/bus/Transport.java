package io.l1l2.bus;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.redisson.api.RScript;
import org.redisson.api.RedissonClient;
import org.redisson.api.options.OptionalOptions;
import org.redisson.client.codec.ByteArrayCodec;

/** The Java side of the calling convention in {@code log.lua}: one script call for a batch. */
final class Transport {
  /** How long Redisson keeps listening for a reply that its caller has given up on. */
  private static final Duration LATE_REPLY_WINDOW = Duration.ofSeconds(2);

  private final BusSettings settings;
  private final List<ShardLog> logs;
  private final BusListener listener;
  private final byte[] shardCount;
  private final byte[] logLength;
  private final AtomicLong nonces = new AtomicLong(new SecureRandom().nextLong());
  private volatile @Nullable RScript scripts;

  Transport(BusSettings settings, List<ShardLog> logs, BusListener listener) {
    this.settings = settings;
    this.logs = logs;
    this.listener = listener;
    shardCount = decimal(logs.size());
    logLength = decimal(settings.logLength());
  }

  /** Called once, before any lane is up. */
  void attach(RedissonClient client) {
    // Codec, retries and timeout are set here so that a borrowed client's own do not matter.
    scripts =
        client.getScript(
            OptionalOptions.defaults()
                .codec(ByteArrayCodec.INSTANCE)
                .retryAttempts(0)
                .timeout(settings.timeout().plus(LATE_REPLY_WINDOW)));
  }

  /** Loads a script on the shard's master, so that its first caller saves two round trips. */
  void preload(Script script, int shard) {
    var unused =
        requireNonNull(scripts).scriptLoadAsync(settings.keyspace().log(shard), script.body());
  }

  /**
   * Runs a script for requests of one lane. The result has a reply for each request up to the point
   * where the script found its reply large enough.
   */
  CompletableFuture<List<Reply>> call(Script script, List<Request> requests, boolean withCursors) {
    try {
      return new Call(requests, withCursors).send(script);
    } catch (RuntimeException e) {
      return CompletableFuture.failedFuture(e); // A client that was shut down throws.
    }
  }

  private static byte[] decimal(long number) {
    return Long.toString(number).getBytes(US_ASCII);
  }

  private final class Call {
    private final List<Request> requests;
    private final long sentAt = settings.clock().getAsLong();
    private final List<Integer> shards = new ArrayList<>();
    private final List<List<Position>> carried = new ArrayList<>();
    private final int[] indexOfShard = new int[logs.size()];

    Call(List<Request> requests, boolean withCursors) {
      this.requests = requests;
      Arrays.fill(indexOfShard, -1);
      for (Request request : requests) {
        if (indexOfShard[request.shard] < 0) {
          indexOfShard[request.shard] = shards.size();
          shards.add(request.shard);
          carried.add(known(logs.get(request.shard), withCursors));
        }
      }
    }

    private static List<Position> known(ShardLog log, boolean withCursor) {
      List<Position> frontier = log.frontier();
      Position cursor = log.cursor();
      if (!withCursor || cursor == null || frontier.contains(cursor)) {
        return frontier;
      }
      List<Position> known = new ArrayList<>(frontier);
      known.add(cursor);
      return known;
    }

    CompletableFuture<List<Reply>> send(Script script) {
      List<Object> keys = new ArrayList<>(shards.size() + 2 * requests.size());
      List<Object> args = new ArrayList<>(4 + shards.size() + 3 * requests.size());
      args.add(decimal(nonces.incrementAndGet()));
      args.add(shardCount);
      args.add(logLength);
      args.add(decimal(shards.size()));
      for (int i = 0; i < shards.size(); i++) {
        keys.add(settings.keyspace().log(shards.get(i)));
        args.add(join(carried.get(i)));
      }
      ByteBuffer table = ByteBuffer.allocate(3 * requests.size());
      args.add(table.array());
      for (Request request : requests) {
        keys.addAll(request.keys);
        table
            .put((byte) indexOfShard[request.shard])
            .put((byte) request.keys.size())
            .put((byte) request.args.size());
        args.addAll(request.args);
      }
      return requireNonNull(scripts)
          .<List<Object>>evalAsync(
              RScript.Mode.READ_WRITE, script.body(), RScript.ReturnType.LIST, keys, args.toArray())
          .toCompletableFuture()
          .thenApply(this::receive);
    }

    private static byte[] join(List<Position> positions) {
      String text = "";
      for (Position position : positions) {
        text = text.isEmpty() ? position.text() : text + "," + position.text();
      }
      return text.getBytes(US_ASCII);
    }

    private List<Reply> receive(List<Object> reply) {
      long foreign = (Long) reply.get(0);
      if (foreign > 0) {
        listener.foreignData(foreign);
      }
      Position[] heads = new Position[shards.size()];
      for (int i = 0; i < heads.length; i++) {
        heads[i] = observe(i, new String((byte[]) reply.get(1 + i), UTF_8));
      }
      List<Reply> replies = new ArrayList<>(requests.size());
      for (int i = 1 + heads.length; i < reply.size(); i++) {
        Position head = heads[indexOfShard[requests.get(replies.size()).shard]];
        replies.add(new Reply((byte[]) reply.get(i), head, sentAt));
      }
      return replies;
    }

    /** Takes in a shard's state: whether history was lost, its head, what this call appended. */
    private Position observe(int index, String state) {
      int end = state.indexOf('\0');
      Position head = Position.parse(state.substring(1, end < 0 ? state.length() : end));
      if (head.shardCount() != logs.size()) {
        throw new RedisSetupException(
            "Namespace '%s' has %d shards in Redis, but this node is set to %d"
                .formatted(settings.keyspace().namespace(), head.shardCount(), logs.size()));
      }
      ShardLog log = logs.get(shards.get(index));
      log.observe(carried.get(index), head, state.charAt(0) == '!');
      if (end >= 0) {
        Change.parseAll(state).forEach(log::hint);
      }
      return head;
    }
  }
}
