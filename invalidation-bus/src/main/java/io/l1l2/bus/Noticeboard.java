package io.l1l2.bus;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * The keys in shard 0 that nodes share lines in: the roster, and the switches. The roster is split
 * over several keys, since a node rewrites the whole of its key.
 *
 * <p>They are plain strings, because the documented ACL grants no other type that could hold them.
 */
public final class Noticeboard {
  static final Script FLEET =
      Script.load(Noticeboard.class, "fleet", Script.resource(Noticeboard.class, "roster"));

  private static final int ROSTER_KEYS = 16;

  /** Longer than a heartbeat that is under way can take to arrive. */
  private static final long TOMBSTONE_MILLIS = 10_000;

  private final RequestQueue queue;
  private final List<String> rosterKeys;
  private final String switchesKey;

  Noticeboard(Keyspace keyspace, RequestQueue queue) {
    this.queue = queue;
    // The 1 in each name is the version of its format.
    rosterKeys =
        IntStream.range(0, ROSTER_KEYS)
            .mapToObj(part -> keyspace.prefix(0) + "n1:" + part)
            .toList();
    switchesKey = keyspace.prefix(0) + "b1";
  }

  /**
   * A line for each node, under its id. Its text starts with the number of the renewal. A line
   * whose name starts with "?" stands for the nodes that may be missing, as {@code sync.lua}
   * explains.
   */
  public CompletableFuture<List<Notice>> roster() {
    return get(rosterKeys);
  }

  public CompletableFuture<List<Notice>> switches() {
    return get(List.of(switchesKey));
  }

  /** Turns a switch on for so long, or for zero off. Its name must have no space. */
  public CompletableFuture<?> setSwitch(String name, long millis) {
    return send(queue, List.of(switchesKey), "set", name, Long.toString(millis), "on");
  }

  /** The request that renews a node's line, for {@code sync.lua}. */
  Request renewal(String id, long keepMillis, String text, boolean listedBefore) {
    return request(
        List.of(rosterKeyOf(id), switchesKey),
        id,
        Long.toString(keepMillis),
        text,
        listedBefore ? "+" : "");
  }

  CompletableFuture<?> strikeOff(String id) {
    return send(queue, List.of(rosterKeyOf(id)), "set", id, Long.toString(TOMBSTONE_MILLIS), "");
  }

  private String rosterKeyOf(String id) {
    return rosterKeys.get(Math.floorMod(id.hashCode(), ROSTER_KEYS));
  }

  private CompletableFuture<List<Notice>> get(List<String> keys) {
    return send(queue, keys, "get", Integer.toString(keys.size()))
        .thenApply(reply -> Notice.allIn(reply.body(), reply.serverMillis()));
  }

  static CompletableFuture<Reply> send(RequestQueue queue, List<String> keys, String... args) {
    Request request = request(keys, args);
    queue.submit(request);
    return request.reply();
  }

  private static Request request(List<String> keys, String... args) {
    return new Request(
        0, Request.Common.NONE, keys, Arrays.stream(args).map(arg -> arg.getBytes(UTF_8)).toList());
  }
}
