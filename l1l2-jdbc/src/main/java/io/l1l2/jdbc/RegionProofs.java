package io.l1l2.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.l1l2.bus.InvalidationBus;
import io.l1l2.bus.Keyspace;
import io.l1l2.bus.Request;
import io.l1l2.bus.RequestQueue;
import io.l1l2.bus.Script;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The calls to {@code region.lua}. Each throws {@link ExecutionException} if Redis is silent. */
final class RegionProofs {
  private static final Script REGION = Script.load(RegionProofs.class, "region");

  private final RequestQueue queue;
  private final Keyspace keyspace;

  RegionProofs(InvalidationBus bus, Keyspace keyspace) {
    queue = bus.queue(REGION, RequestQueue.Kind.WRITE);
    this.keyspace = keyspace;
  }

  /** Those of the regions that stand for this Redis, each with the token that it is to get next. */
  Map<Region, String> prove(List<Region> regions) throws ExecutionException, InterruptedException {
    List<String> replies =
        run(regions.stream().map(region -> about(region.id(), "prove", region.token())).toList());
    Map<Region, String> proven = new HashMap<>();
    for (int i = 0; i < regions.size(); i++) {
      if (!replies.get(i).equals("-")) {
        proven.put(regions.get(i), replies.get(i));
      }
    }
    return proven;
  }

  /** Makes this Redis that of a new region, and returns the region's first token. */
  String found(long region) throws ExecutionException, InterruptedException {
    return run(List.of(about(region, "found"))).get(0);
  }

  /** Voids all of the namespace's values, in L2 and on every node. */
  void voidEverything() throws ExecutionException, InterruptedException {
    var unused =
        run(
            IntStream.range(0, keyspace.shards())
                .mapToObj(shard -> request(shard, List.of(), "void"))
                .toList());
  }

  private Request about(long region, String... args) {
    return request(0, List.of(keyspace.prefix(0) + "o1:" + region), args);
  }

  private static Request request(int shard, List<String> keys, String... args) {
    return new Request(
        shard, Request.Common.NONE, keys, Stream.of(args).map(arg -> arg.getBytes(UTF_8)).toList());
  }

  private List<String> run(List<Request> requests) throws ExecutionException, InterruptedException {
    queue.submit(requests);
    List<String> replies = new ArrayList<>();
    for (Request request : requests) {
      replies.add(new String(request.reply().get().body(), UTF_8));
    }
    return replies;
  }
}
