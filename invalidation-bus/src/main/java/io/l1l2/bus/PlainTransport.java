package io.l1l2.bus;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.redisson.client.protocol.RedisCommands;

/**
 * Reads keys with one MGET, which costs Redis far less than a script. MGET is atomic, and the
 * shard's head is among its keys, so the node can check for itself what a script would have: that
 * Redis's history holds every position that the node knew.
 *
 * <p>If its line is busy or broken, or Redis answers with an error, the replies are not vouched
 * for, which sends their callers to a script.
 *
 * <p>The head must be the position that the node knows, or hints must lead from there to it. An
 * MGET cannot tell that its master was deposed, so its values are trusted only as of the last
 * heartbeat, which must be recent. Their age is reckoned from the {@link ServerClock}, erring late.
 */
final class PlainTransport implements Transport {
  private static final byte[] NOTHING = {};
  private static final Reply UNVOUCHED = new Reply(NOTHING, null);

  private final Supplier<Commands> current;
  private final boolean large;
  private final NodeClock clock;

  PlainTransport(Supplier<Commands> current, boolean large, NodeClock clock) {
    this.current = current;
    this.large = large;
    this.clock = clock;
  }

  @Override
  public int tripBytes() {
    return Line.TRIP_BYTES;
  }

  @Override
  public String name() {
    return "get";
  }

  @Override
  public Sent send(Shard shard, List<Request> requests) {
    Commands commands = current.get();
    long sentAt = clock.now();
    List<Position> known = shard.log.frontier();
    List<Object> keys = new ArrayList<>(2 + requests.size());
    keys.add(commands.key(shard.headKey));
    List<Run> runs = Run.of(requests);
    long expectedBytes = 0;
    for (Run run : runs) {
      run.common().keys().forEach(key -> keys.add(commands.key(shard.stored(key))));
      for (Request request : run.requests()) {
        expectedBytes += request.bytes;
        for (int i = 0; i < request.keys.size(); i++) {
          keys.add(commands.key(shard.stored(request.keys.get(i))));
        }
      }
    }
    Line line = commands.line(shard, large);
    CompletableFuture<List<@Nullable Object>> read =
        line.send(RedisCommands.MGET, keys.toArray(), 0, expectedBytes < Request.LARGE);
    CompletableFuture<List<Reply>> replies =
        read.handle(
            (values, failure) -> {
              if (failure instanceof TimeoutException) {
                throw new CompletionException(failure);
              } else if (failure != null) {
                return Collections.nCopies(requests.size(), Reply.NOT_ASKED);
              }
              Header head = headIn(bytes(values.get(0)));
              if (head == null || !shard.log.observeIfLater(known, head)) {
                return Collections.nCopies(requests.size(), UNVOUCHED);
              }
              var moment =
                  new Reply.Moment(
                      head.position(), head.generation(), sentAt, shard.serverClock.atMostNow(), 0);
              return replies(runs, values, moment);
            });
    return new Sent(replies, line);
  }

  private static List<Reply> replies(
      List<Run> runs, List<@Nullable Object> values, Reply.Moment moment) {
    byte[][] all = new byte[values.size()][];
    Arrays.setAll(all, i -> bytes(values.get(i)));
    List<Reply> replies = new ArrayList<>();
    int next = 1;
    for (Run run : runs) {
      List<byte[]> common =
          Arrays.asList(Arrays.copyOfRange(all, next, next + run.common().keys().size()));
      next += common.size();
      for (Request request : run.requests()) {
        replies.add(
            new Reply(
                Arrays.asList(Arrays.copyOfRange(all, next, next + request.keys.size())),
                common,
                moment));
        next += request.keys.size();
      }
    }
    return replies;
  }

  private static @Nullable Header headIn(byte[] value) {
    try {
      return Header.parse(new String(value, ISO_8859_1));
    } catch (IllegalArgumentException e) {
      return null; // The script that is asked next starts a new log.
    }
  }

  private static byte[] bytes(@Nullable Object value) {
    return value == null ? NOTHING : (byte[]) value;
  }
}
