package io.l1l2.cache.internal.model;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import org.jspecify.annotations.Nullable;

/**
 * The keys, caches and tags that a node's derived values depend on. Each stays for as long as
 * something holds its scope.
 */
public final class InputScopes {
  /** Where the latest doubt of one subject is written. */
  public static final class Scope {
    volatile long doubtedAt;

    /** One for each cache that has held a value derived from it. */
    final Set<Runnable> listeners = new CopyOnWriteArraySet<>();
  }

  private final Cache<String, Scope> bySubject =
      Caffeine.newBuilder().executor(Runnable::run).weakValues().build();

  /** The scope of every value whose inputs are not all known. */
  final Scope unknown = new Scope();

  /** Spares a look into the map to the writes of a node that has no derived values. */
  private volatile boolean used;

  /**
   * Starts noticing the changes to an input. This comes before the input is read, and its doubt
   * after it has left L1. So a loader either reads the new value, or its result is suspect.
   */
  public List<Scope> of(Address input) {
    if (!used) {
      used = true;
    }
    List<Scope> scopes = new ArrayList<>();
    scopes.add(open(input.subject()));
    input.generations().subjects().forEach(subject -> scopes.add(open(subject)));
    return scopes;
  }

  private Scope open(String subject) {
    return bySubject.get(subject, first -> new Scope());
  }

  /** The subject's scope, if anything depends on it. */
  public @Nullable Scope find(String subject) {
    return used ? bySubject.getIfPresent(subject) : null;
  }
}
