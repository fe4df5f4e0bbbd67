package io.l1l2.bus;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A way to make one round trip out of requests for one shard. */
interface Transport {
  /** What logs and metrics call these round trips. */
  String name();

  /** The result has a reply for each of the first requests; the others must be sent again. */
  CompletableFuture<List<Reply>> send(Shard shard, List<Request> requests);
}
