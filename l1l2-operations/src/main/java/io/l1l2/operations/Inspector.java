package io.l1l2.operations;

import io.l1l2.cache.NodeInfo;
import io.l1l2.cache.internal.fleet.Holding;
import io.l1l2.cache.internal.node.FleetAccess;
import io.l1l2.operations.Inspection.Entry;
import io.l1l2.operations.Inspection.InRedis;
import io.l1l2.operations.Inspection.Input;
import io.l1l2.operations.Inspection.OnNode;
import io.l1l2.operations.Inspection.Standing;
import io.l1l2.operations.Inspection.State;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Puts what the nodes say of a key beside what Redis has. */
final class Inspector {
  private Inspector() {}

  static Inspection inspect(Site site, String cache, String key, Duration timeout) {
    String subject = Names.subjectOf(cache, key);
    Map<NodeInfo, Optional<Holding>> holdings;
    try {
      holdings = new FleetAccess(site.observer()).holdings(subject, timeout);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted while waiting for the nodes", e);
    }
    InRedis redis = new StoredEntries(site.client(), site.keyspace()).describe(subject);
    List<OnNode> nodes = new ArrayList<>();
    holdings.forEach(
        (node, answer) ->
            nodes.add(
                answer
                    .map(
                        it ->
                            new OnNode(Member.of(node), state(it), it.loading(), entry(it, redis)))
                    .orElse(new OnNode(Member.of(node), State.SILENT, false, null))));
    return new Inspection(cache, key, redis, List.copyOf(nodes));
  }

  private static State state(Holding holding) {
    return switch (holding.state()) {
      case CURRENT -> State.CURRENT;
      case SUPERSEDED -> State.SUPERSEDED;
      case HANDLE_ONLY -> State.HANDLE_ONLY;
      case UNCONFIRMED -> State.UNCONFIRMED;
      case EXPIRED -> State.EXPIRED;
      case EMPTY -> State.EMPTY;
      case BYPASSED -> State.BYPASSED;
      case UNDEFINED -> State.UNDEFINED;
    };
  }

  private static @Nullable Entry entry(Holding holding, InRedis redis) {
    if (holding.equals(Holding.none(holding.state(), holding.loading()))) {
      return null;
    }
    return new Entry(
        version(holding.version()),
        redis.values().stream()
            .anyMatch(
                it -> it.version().equals(holding.version()) && it.standing() != Standing.VOID),
        Duration.ofMillis(holding.ageMillis()),
        Duration.ofMillis(holding.expiresInMillis()),
        holding.absent(),
        holding.inputs().stream()
            .map(input -> input.split(" ", 2))
            .map(
                input ->
                    new Input(Names.cacheOf(input[1]), Names.keyOf(input[1]), version(input[0])))
            .toList());
  }

  private static @Nullable String version(String token) {
    return token.isEmpty() ? null : token;
  }
}
