package io.l1l2.operations;

import java.io.IOException;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;

/** Says in one line why a call to Redis failed. */
final class RedisFailures {
  private RedisFailures() {}

  /** The message has the root cause, without the command's arguments, which may be a password. */
  static IllegalStateException explained(String what, Throwable failure) {
    Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    Throwable root = failure;
    // The first IOException has the address, which its own causes lack.
    while (seen.add(root) && !(root instanceof IOException)) {
      // A failure to connect lists each server's reason as suppressed.
      if (root.getCause() != null) {
        root = root.getCause();
      } else if (root.getSuppressed().length > 0) {
        root = root.getSuppressed()[0];
      }
    }
    String cause = root.getMessage() == null ? root.getClass().getSimpleName() : root.getMessage();
    return new IllegalStateException(
        what + ": " + cause.split("(?i)[.,]? (channel:|command:|params:|with args)", 2)[0],
        failure);
  }
}
