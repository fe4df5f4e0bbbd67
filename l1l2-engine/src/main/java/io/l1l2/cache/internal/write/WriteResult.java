package io.l1l2.cache.internal.write;

import static java.util.Objects.requireNonNull;

import io.l1l2.cache.Invalidation;
import io.l1l2.cache.Propagation;
import io.l1l2.cache.internal.l2.InvalidationRequest;
import io.l1l2.cache.internal.l2.Outcome;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** The {@link Invalidation} that a writer gets. It only holds what a later wait would need. */
final class WriteResult extends Invalidation {
  private final Outcome outcome;
  private final List<InvalidationRequest> requests;
  private final Everywhere everywhere;

  WriteResult(Outcome outcome, List<InvalidationRequest> requests, Everywhere everywhere) {
    this.outcome = outcome;
    this.requests = requests;
    this.everywhere = everywhere;
  }

  @Override
  public boolean isAcknowledged() {
    return outcome.isAcknowledged();
  }

  @Override
  public Optional<String> receipt() {
    return outcome.receipt();
  }

  @Override
  public Propagation awaitEverywhere(Duration timeout) {
    return everywhere.await(outcome, requests, requireNonNull(timeout, "timeout"));
  }
}
