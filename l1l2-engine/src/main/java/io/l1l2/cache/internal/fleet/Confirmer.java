package io.l1l2.cache.internal.fleet;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.l1l2.bus.InvalidationBus;
import io.l1l2.cache.internal.l2.Receipt;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Answers the nodes that wait for a write to be in force here. */
final class Confirmer {
  private static final int MOST_OPEN = 10_000;

  private final InvalidationBus bus;
  private final int shards;
  private final Settlings settlings;
  private final Correspondence letters;
  private final Executor workers;

  /**
   * The latest answer to each question, by asker and number. A question that is not repeated has
   * been given up.
   */
  private final Cache<String, AtomicReference<Letter.@Nullable Kind>> open =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumSize(MOST_OPEN)
          .expireAfterAccess(Duration.ofSeconds(5))
          .build();

  Confirmer(
      InvalidationBus bus,
      int shards,
      Settlings settlings,
      Correspondence letters,
      Executor workers) {
    this.bus = bus;
    this.shards = shards;
    this.settlings = settlings;
    this.letters = letters;
    this.workers = workers;
  }

  /** Throws {@link IllegalArgumentException} if the question has no receipt. */
  void confirm(Letter question) {
    Changes changes = Changes.parse(question.body());
    Receipt receipt = Receipt.parse(changes.receipt(), shards);
    String id = question.from() + question.number();
    var latest = new AtomicReference<Letter.@Nullable Kind>();
    var earlier = open.asMap().putIfAbsent(id, latest);
    if (earlier != null) {
      // The first answer may have been lost. And while this node says "not yet", it is not waited
      // out.
      Letter.Kind again = earlier.get();
      if (again != null) {
        letters.answer(question, again, "");
      }
      return;
    }
    Consumer<Letter.Kind> answer =
        kind -> {
          latest.set(kind);
          letters.answer(question, kind, "");
        };
    var unused =
        catchUp(receipt)
            .thenComposeAsync(
                caughtUp ->
                    settlings.start(
                        changes,
                        () -> open.asMap().containsKey(id),
                        () -> answer.accept(Letter.Kind.NOT_YET)),
                workers)
            .whenComplete(
                (done, failure) -> {
                  if (failure == null) {
                    answer.accept(Letter.Kind.ANSWER);
                  } else {
                    open.invalidate(id); // The next asking tries again.
                  }
                });
  }

  /** Fails unless the node has applied every change up to the receipt's. */
  private CompletableFuture<Void> catchUp(Receipt receipt) {
    return CompletableFuture.allOf(
        receipt
            .shards(shards)
            .mapToObj(
                shard ->
                    bus.catchUp(shard, receipt.position())
                        .thenCompose(
                            caughtUp ->
                                caughtUp
                                    ? completedFuture(null)
                                    : failedFuture(new TimeoutException("No reply"))))
            .toArray(CompletableFuture[]::new));
  }
}
