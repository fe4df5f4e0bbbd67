package io.l1l2.cache;

import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The outcome of a write. Either way, the writing node no longer serves the older value. */
public final class Invalidation {
  static final Invalidation QUEUED = new Invalidation(null);

  private final @Nullable Supplier<String> receipt;

  /** Few receipts are asked for, so their text is made on demand. */
  Invalidation(@Nullable Supplier<String> receipt) {
    this.receipt = receipt;
  }

  /**
   * True if Redis confirmed it, which binds every other node. False if it is queued on this node,
   * to be replayed when Redis answers again.
   */
  public boolean isAcknowledged() {
    return receipt != null;
  }

  /**
   * A short text, safe in a URL, header or cookie, that lets another node {@linkplain
   * TieredCaches#catchUp catch up} with this write. Empty unless acknowledged.
   */
  public Optional<String> receipt() {
    return Optional.ofNullable(receipt).map(Supplier::get);
  }

  @Override
  public String toString() {
    return isAcknowledged() ? "acknowledged" : "queued";
  }
}
