package io.l1l2.cache.internal.l2;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.l1l2.bus.Request;
import io.l1l2.cache.internal.model.Input;
import io.l1l2.cache.internal.model.InputScopes;
import io.l1l2.cache.internal.model.Inputs;
import io.l1l2.cache.internal.model.Times;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * Checks the inputs of derived values that were found in Redis. Invalidating an input leaves those
 * values where they are, which is why its cost does not depend on their number. So none is used
 * until each of its inputs has been seen to have the same version token still.
 */
public final class InputChecks {
  /** This node's L1s, which spare the round trip for an input that they hold. */
  public interface Local {
    /**
     * When this version of the input was last known to be current; empty unless L1 vouches for it.
     */
    OptionalLong currentAt(Input input);
  }

  /** What one request settles, however many values have that input. */
  private record Asked(String subject, long version) {}

  private static final CompletableFuture<Void> NOTHING_TO_CHECK = completedFuture(null);

  private final Connection redis;
  private final InputScopes scopes;
  private final Local local;
  private final Executor workers;

  InputChecks(Connection redis, InputScopes scopes, Local local, Executor workers) {
    this.workers = workers;
    this.redis = redis;
    this.scopes = scopes;
    this.local = local;
  }

  /**
   * Vouches for each reply whose inputs hold. It does not throw, and is quick enough for Redisson's
   * threads.
   */
  CompletableFuture<Void> check(List<? extends Question<?>> questions) {
    try {
      List<Question<?>> derived = null;
      for (Question<?> question : questions) {
        if (question.locate()) {
          derived = derived == null ? new ArrayList<>() : derived;
          derived.add(question);
        }
      }
      return derived == null
          ? NOTHING_TO_CHECK
          : completedFuture(derived).thenComposeAsync(this::checkAll, workers);
    } catch (Throwable e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  private CompletableFuture<Void> checkAll(List<Question<?>> derived) {
    var round = new Round();
    for (Question<?> question : derived) {
      List<Input> inputs = question.inputs(redis.keyspace());
      if (inputs != null) {
        round.add(question, new Inputs(inputs, true, scopes));
      }
    }
    return round.send();
  }

  private final class Round {
    private final Map<Asked, CompletableFuture<OptionalLong>> answers = new HashMap<>();
    private final List<Request> requests = new ArrayList<>();
    private final List<CompletableFuture<Void>> verdicts = new ArrayList<>();

    void add(Question<?> question, Inputs inputs) {
      CompletableFuture<OptionalLong> all = completedFuture(OptionalLong.of(redis.clock().now()));
      for (Input input : inputs.list()) {
        var asked = new Asked(input.address().subject(), input.version());
        all =
            all.thenCombine(
                answers.computeIfAbsent(asked, first -> currentAt(input)), InputChecks::earlier);
      }
      verdicts.add(all.thenAccept(time -> time.ifPresent(at -> question.vouch(inputs, at))));
    }

    private CompletableFuture<OptionalLong> currentAt(Input input) {
      OptionalLong inL1 = local.currentAt(input);
      if (inL1.isPresent() || !redis.canRead(input.address())) {
        return completedFuture(inL1);
      }
      Request request =
          Scripts.request(
              input.address(), List.of(), List.of(Wire.bytes(Wire.token(input.version()))));
      requests.add(request);
      return request
          .reply()
          .handle(
              (reply, failure) ->
                  reply != null && Replies.stillCounts(reply)
                      ? OptionalLong.of(reply.sentAt())
                      : OptionalLong.empty());
    }

    CompletableFuture<Void> send() {
      redis.scripts().check().submit(requests);
      return CompletableFuture.allOf(verdicts.toArray(CompletableFuture[]::new));
    }
  }

  private static OptionalLong earlier(OptionalLong a, OptionalLong b) {
    return a.isPresent() && b.isPresent()
        ? OptionalLong.of(Times.earlier(a.getAsLong(), b.getAsLong()))
        : OptionalLong.empty();
  }
}
