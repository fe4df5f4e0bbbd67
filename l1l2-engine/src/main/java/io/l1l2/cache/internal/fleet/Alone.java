package io.l1l2.cache.internal.fleet;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.l1l2.cache.NodeInfo;
import io.l1l2.cache.Propagation;
import io.l1l2.cache.internal.l2.InvalidationRequest;
import io.l1l2.cache.internal.l2.Outcome;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;

/** The fleet of a local-only node. It has no roster, and only its own handles to wait for. */
public final class Alone implements Fleet {
  private final Settlings settlings;

  public Alone(Settlings settlings) {
    this.settlings = settlings;
  }

  @Override
  public List<NodeInfo> nodes() {
    return List.of();
  }

  @Override
  public void defined(Duration localTtl) {}

  @Override
  public Propagation await(Outcome outcome, List<InvalidationRequest> requests, Duration timeout) {
    var waiting = new AtomicBoolean(true);
    boolean complete = false;
    try {
      settlings
          .start(Changes.of("", requests), waiting::get, () -> {})
          .get(NANOSECONDS.convert(timeout), NANOSECONDS);
      complete = true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (TimeoutException | ExecutionException e) {
      // The result says so. A failure has been logged.
    } finally {
      waiting.set(false);
    }
    return new Progress(complete, List.of(), List.of(), List.of());
  }
}
