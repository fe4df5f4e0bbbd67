package io.l1l2.cache.internal.l2;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Where a node's invalidations go. */
public interface Invalidations {
  /** Sends invalidations together. Each result is a reply, and never a failure. */
  List<CompletableFuture<WriteReply>> invalidate(List<InvalidationRequest> requests);
}
