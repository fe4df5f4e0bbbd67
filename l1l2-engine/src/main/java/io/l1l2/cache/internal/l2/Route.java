package io.l1l2.cache.internal.l2;

/** How a read may ask Redis. */
public enum Route {
  ANY,
  /** A plain read has just failed to settle the matter. */
  SCRIPT,
  /** Redis has just kept this read waiting for its whole timeout. */
  NONE
}
