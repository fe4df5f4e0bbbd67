package io.l1l2.cache.internal.fleet;

import io.l1l2.cache.Watch;
import io.l1l2.cache.internal.background.OpenHandles;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/** What the other nodes can ask of this node's caches. No call waits for Redis or a loader. */
public interface LocalCaches {
  /** See {@link OpenHandles#catchUpWith}. */
  Map<Watch<?>, BooleanSupplier> catchUpHandles(Predicate<String> changed);

  Holding holding(String subject);
}
