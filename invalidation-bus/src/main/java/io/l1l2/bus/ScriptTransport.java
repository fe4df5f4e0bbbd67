package io.l1l2.bus;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** The Java side of the calling convention in {@code log.lua}: one script call for a batch. */
final class ScriptTransport implements Transport {
  private static final int COMMON = 128;
  private static final int FIRST_BODY = 4;

  private final Script script;
  private final boolean withCursor;
  private final boolean large;
  private final Supplier<Commands> current;
  private final BusSettings settings;
  private final GuardedListener listener;
  private final byte[] shardCount;
  private final byte[] logLength;
  private final AtomicLong nonces = new AtomicLong(new SecureRandom().nextLong());

  /** With {@code withCursor}, the calls have the cursor checked along with the frontier. */
  ScriptTransport(
      Script script,
      boolean withCursor,
      boolean large,
      Supplier<Commands> current,
      BusSettings settings,
      GuardedListener listener) {
    this.script = script;
    this.withCursor = withCursor;
    this.large = large;
    this.current = current;
    this.settings = settings;
    this.listener = listener;
    shardCount = decimal(settings.keyspace().shards());
    logLength = decimal(settings.logLength());
  }

  @Override
  public String name() {
    return script.name();
  }

  @Override
  public int tripBytes() {
    return large ? Line.TRIP_BYTES : Request.LARGE;
  }

  @Override
  public Sent send(Shard shard, List<Request> requests) {
    Commands commands = current.get();
    long sentAt = settings.clock().now();
    long sentAtNanos = settings.clock().real();
    List<Position> carried = withCursor ? shard.log.frontierAndCursor() : shard.log.frontier();
    List<Object> keys = new ArrayList<>(4 + 2 * requests.size());
    List<Object> args = new ArrayList<>(12 + 2 * requests.size());
    Collections.addAll(keys, commands.key(shard.headKey), commands.key(shard.logKey));
    Collections.addAll(
        args,
        (nonces.incrementAndGet() + " " + settings.nodeName()).getBytes(UTF_8),
        shardCount,
        logLength,
        join(carried));
    int tableAt = args.size();
    ByteBuffer table = ByteBuffer.allocate(4 * requests.size());
    for (Run run : Run.of(requests)) {
      Request.Common common = run.common();
      table.put((byte) (COMMON + common.keys().size())).put((byte) common.args().size());
      common.keys().forEach(key -> keys.add(commands.key(shard.stored(key))));
      common.args().forEach(arg -> args.add(arg.getBytes(UTF_8)));
      for (Request request : run.requests()) {
        table.put((byte) request.keys.size()).put((byte) request.args.size());
        request.keys.forEach(key -> keys.add(commands.key(shard.stored(key))));
        request.args.forEach(args::add);
      }
    }
    args.add(tableAt, Arrays.copyOf(table.array(), table.position()));
    Line line = large && commands.linesCanRunScripts() ? commands.line(shard, true) : null;
    CompletableFuture<List<Object>> call =
        line == null
            ? commands.eval(shard, script, keys, args)
            : commands.eval(line, shard, script, keys, args);
    CompletableFuture<List<Reply>> replies =
        call.thenApply(
            result -> {
              long serverMillis = (Long) result.get(1);
              shard.serverClock.observe(serverMillis, sentAtNanos);
              Position head = observe(shard, carried, result);
              long audience = (Long) result.get(3);
              return replies(result, new Reply.Moment(head, "", sentAt, serverMillis, audience));
            });
    return new Sent(replies, line);
  }

  /** Takes in the shard's state: whether history was lost, its head, what this call appended. */
  private Position observe(Shard shard, List<Position> carried, List<Object> result) {
    long foreign = (Long) result.get(0);
    if (foreign > 0) {
      listener.foreignData(foreign);
    }
    String state = new String((byte[]) result.get(2), UTF_8);
    int end = state.indexOf('\0');
    Position head = Position.parse(state.substring(1, end < 0 ? state.length() : end));
    Keyspace keyspace = settings.keyspace();
    if (head.shardCount() != keyspace.shards()) {
      throw new RedisSetupException(
          "Namespace '%s' has a shard count of %d in Redis, but this node is set to %d"
              .formatted(keyspace.namespace(), head.shardCount(), keyspace.shards()));
    }
    shard.log.observe(carried, head, state.charAt(0) == '!');
    if (end >= 0) {
      Change.parseAll(state).forEach(shard.log::hint);
    }
    return head;
  }

  private static List<Reply> replies(List<Object> result, Reply.Moment moment) {
    List<Reply> replies = new ArrayList<>(result.size() - FIRST_BODY);
    for (int i = FIRST_BODY; i < result.size(); i++) {
      replies.add(new Reply((byte[]) result.get(i), moment));
    }
    return replies;
  }

  private static byte[] join(List<Position> positions) {
    String text = "";
    for (Position position : positions) {
      text = text.isEmpty() ? position.text() : text + "," + position.text();
    }
    return text.getBytes(US_ASCII);
  }

  private static byte[] decimal(long number) {
    return Long.toString(number).getBytes(US_ASCII);
  }
}
