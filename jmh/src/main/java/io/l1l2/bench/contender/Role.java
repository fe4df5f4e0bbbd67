package io.l1l2.bench.contender;

/** The part that a result plays in a comparison. */
public enum Role {
  /** l1l2 as it comes, which the targets judge. */
  OURS,
  /** A rival for the same job. Ratios are to the best of them. */
  PEER,
  /** Something that does less, but that a target names. */
  BASELINE,
  /** Shown, but not judged against. */
  CONTEXT
}
