package io.l1l2.operations;

/** Redis has no log of the namespace: no node has run in it, or its name or database is another. */
public final class NoSuchNamespaceException extends IllegalStateException {
  private static final long serialVersionUID = 1;

  NoSuchNamespaceException(String message) {
    super(message);
  }
}
