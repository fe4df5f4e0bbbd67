package io.l1l2.cache.internal.fleet;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.l1l2.bus.NodeClock;
import io.l1l2.cache.internal.background.OpenHandles;
import io.l1l2.cache.internal.l1.LocalTier;
import io.l1l2.cache.internal.model.Addresses;
import io.l1l2.cache.internal.model.Basis;
import io.l1l2.cache.internal.model.Entry;
import io.l1l2.cache.internal.model.Freshness;
import io.l1l2.cache.internal.model.Inputs;
import java.util.HexFormat;
import java.util.List;

/** Describes what one cache has of a key. It renews, counts and loads nothing. */
public final class Holdings<K, V> {
  private final Addresses<K> addresses;
  private final LocalTier<K, V> local;
  private final OpenHandles<K, V> handles;
  private final Freshness freshness;
  private final NodeClock clock;

  public Holdings(
      Addresses<K> addresses,
      LocalTier<K, V> local,
      OpenHandles<K, V> handles,
      Freshness freshness,
      NodeClock clock) {
    this.addresses = addresses;
    this.local = local;
    this.handles = handles;
    this.freshness = freshness;
    this.clock = clock;
  }

  public Holding of(String subject) {
    K key = addresses.keyOf(subject);
    if (key == null) {
      return Holding.none(Holding.State.UNDEFINED, false);
    }
    boolean loading = local.flight(key) != null;
    Entry<V> leftOver = handles.leftOver(key);
    Entry<V> entry = leftOver != null ? leftOver : local.peek(key);
    if (entry == null) {
      return Holding.none(
          freshness.isBypassed() ? Holding.State.BYPASSED : Holding.State.EMPTY, loading);
    }
    long now = clock.now();
    Inputs inputs = entry.basis().inputs();
    return new Holding(
        stateOf(entry, leftOver != null, now),
        tokenOf(entry.version),
        NANOSECONDS.toMillis(now - entry.bornAt()),
        NANOSECONDS.toMillis(entry.expiresAt() - now),
        entry.isAbsent(),
        loading,
        inputs == null
            ? List.of()
            : inputs.list().stream()
                .map(input -> tokenOf(input.version()) + " " + input.address().subject())
                .toList());
  }

  private Holding.State stateOf(Entry<V> entry, boolean leftOver, long now) {
    if (freshness.isBypassed()) {
      return Holding.State.BYPASSED;
    } else if (leftOver) {
      return Holding.State.HANDLE_ONLY;
    } else if (!entry.isTrusted(freshness, now)) {
      return Holding.State.UNCONFIRMED;
    } else if (now - entry.expiresAt() >= 0) {
      return Holding.State.EXPIRED;
    }
    return entry.basis().cover() == Basis.Cover.SUPERSEDED
        ? Holding.State.SUPERSEDED
        : Holding.State.CURRENT;
  }

  private static String tokenOf(long version) {
    return version == Entry.NO_VERSION ? "" : HexFormat.of().toHexDigits(version);
  }
}
