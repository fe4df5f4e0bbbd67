package io.l1l2.cache.internal.write;

import io.l1l2.cache.Propagation;
import io.l1l2.cache.internal.l2.InvalidationRequest;
import io.l1l2.cache.internal.l2.Outcome;
import java.time.Duration;
import java.util.List;

/** Waits until a write is in force on all nodes. */
public interface Everywhere {
  Propagation await(Outcome outcome, List<InvalidationRequest> requests, Duration timeout);
}
