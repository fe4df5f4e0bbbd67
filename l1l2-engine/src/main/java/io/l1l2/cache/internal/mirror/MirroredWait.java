package io.l1l2.cache.internal.mirror;

import io.l1l2.cache.NodeInfo;
import io.l1l2.cache.Propagation;
import io.l1l2.cache.internal.fleet.Progress;
import io.l1l2.cache.internal.l2.InvalidationRequest;
import io.l1l2.cache.internal.l2.Outcome;
import io.l1l2.cache.internal.write.Everywhere;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import java.util.stream.Stream;

/** Waits for the rosters of both sides at once, so that each has the whole timeout. */
public final class MirroredWait implements Everywhere {
  private static final Propagation UNKNOWN = new Progress(false, List.of(), List.of(), List.of());

  private final Everywhere home;
  private final Mirror mirror;
  private final Executor mayBlock;

  public MirroredWait(Everywhere home, Mirror mirror, Executor mayBlock) {
    this.home = home;
    this.mirror = mirror;
    this.mayBlock = mayBlock;
  }

  @Override
  public Propagation await(Outcome outcome, List<InvalidationRequest> requests, Duration timeout) {
    var other =
        new FutureTask<>(() -> mirror.fleet().await(outcome, mirror.there(requests), timeout));
    mayBlock.execute(other);
    try {
      Propagation here = home.await(outcome, requests, timeout);
      Propagation there = resultOf(other);
      Function<Function<Propagation, List<NodeInfo>>, List<NodeInfo>> ofBoth =
          part -> Stream.of(here, there).map(part).flatMap(List::stream).toList();
      return new Progress(
          here.isComplete() && there.isComplete(),
          ofBoth.apply(Propagation::confirmed),
          ofBoth.apply(Propagation::waitedOut),
          ofBoth.apply(Propagation::owed));
    } finally {
      other.cancel(true);
    }
  }

  private static Propagation resultOf(FutureTask<Propagation> wait) {
    try {
      return wait.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return UNKNOWN;
    } catch (ExecutionException e) {
      throw new IllegalStateException("Waiting for a mirror's nodes failed", e.getCause());
    }
  }
}
