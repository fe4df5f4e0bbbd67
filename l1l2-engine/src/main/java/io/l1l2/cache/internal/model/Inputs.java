package io.l1l2.cache.internal.model;

import java.util.BitSet;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * All that a derived value was made from: what its loader read, and those values' own inputs. From
 * the moment it is made, it notices every change to them that reaches this node.
 */
public final class Inputs {
  /** How many inputs a value can have and still live its full time. */
  public static final int LIMIT = 256;

  /** About what each takes on the heap. */
  private static final int BYTES_EACH = 200;

  private final List<Input> list;
  private final InputScopes.Scope[] scopes;
  final int[] shards;
  private final boolean complete;

  /** Unless it is {@code complete}, the value may have further inputs that nobody knows. */
  public Inputs(Collection<Input> inputs, boolean complete, InputScopes node) {
    this.complete = complete;
    list = List.copyOf(inputs);
    Set<InputScopes.Scope> distinct = new HashSet<>();
    var inShards = new BitSet();
    for (Input input : list) {
      distinct.addAll(node.of(input.address()));
      inShards.set(input.address().shard());
    }
    if (!complete) {
      distinct.add(node.unknown);
    }
    scopes = distinct.toArray(InputScopes.Scope[]::new);
    shards = inShards.stream().toArray();
  }

  public List<Input> list() {
    return list;
  }

  public boolean isComplete() {
    return complete;
  }

  /** Whether another node could check them all in Redis. */
  public boolean areInRedis() {
    return list.stream().allMatch(input -> input.version() != Entry.NO_VERSION);
  }

  /** Whether a change to a subject that passes this test may concern them. */
  public boolean mayDependOn(Predicate<String> changed) {
    return !complete || list.stream().anyMatch(input -> input.address().dependsOn(changed));
  }

  /** Has the listener run after each change to any of them. Giving it again adds nothing. */
  public void tellOfChanges(Runnable listener) {
    for (InputScopes.Scope scope : scopes) {
      scope.listeners.add(listener);
    }
  }

  boolean haveChangedSince(long stamp) {
    for (InputScopes.Scope scope : scopes) {
      if (scope.doubtedAt > stamp) {
        return true;
      }
    }
    return false;
  }

  int bytes() {
    return list.size() * BYTES_EACH;
  }
}
