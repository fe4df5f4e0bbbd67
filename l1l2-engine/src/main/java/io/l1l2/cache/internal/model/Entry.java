package io.l1l2.cache.internal.model;

import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A value, or an absence, in L1.
 *
 * <p>A hit needs only {@link #isCurrent}, which compares a deadline and a stamp. The first read
 * that fails that test calls {@link #renew}, which asks {@link Freshness} and sets both anew.
 * Renewing and retiring take the same lock, so an entry that has left L1 never becomes current
 * again.
 *
 * <p>An entry is one object of 96 bytes, with no room to spare. It holds the parts of its {@link
 * Snapshot}, {@link Lifetime} and {@link Basis} as its own fields, and what most entries lack in
 * {@link Extras}.
 */
public final class Entry<V> extends EntryHead<V> implements Lifetime {
  /** The version of a value that Redis does not have. */
  public static final long NO_VERSION = 0;

  private static final long LONG_AGO = TimeUnit.DAYS.toNanos(10_000);
  private static final long FIRST_BACKOFF = TimeUnit.MILLISECONDS.toNanos(100);
  private static final int MAX_DOUBLINGS = 8;
  private static final int[] NO_TAGS = {};

  /** About what an entry takes besides its value, with a short key, in a full L1. */
  private static final int OVERHEAD_BYTES = 280;

  /** What a renewal found. */
  public enum State {
    UNUSABLE,
    CURRENT,
    /** Current, and waiting for a reader to call {@link #beginFetch}. */
    DUE
  }

  /** What few entries have. The entry's lock guards the fields that change. */
  private static final class Extras {
    /** Stands for an entry that has none, and is never changed. */
    static final Extras NONE = new Extras(NO_TAGS, null, false, Basis.Cover.LOG);

    final int[] tagSlots;
    final @Nullable Inputs inputs;
    final boolean provisional;
    Basis.Cover cover;

    /** How long after the entry's birth the next fetch may begin. */
    long retryAfter;

    byte failedFetches;
    boolean fetching;

    Extras(int[] tagSlots, @Nullable Inputs inputs, boolean provisional, Basis.Cover cover) {
      this.tagSlots = tagSlots;
      this.inputs = inputs;
      this.provisional = provisional;
      this.cover = cover;
    }
  }

  public final long version;
  private final int bytes;

  private final long bornAt;
  private final long expiresAt;

  /** These two are estimates, for which seven digits are plenty. */
  private final float refreshLead;

  private final float loadNanos;

  /** Unsigned. */
  private final byte shard;

  private final long seq;
  private long knownAt;

  private Extras extras;
  private boolean retired;

  public Entry(Snapshot<V> value, long version, Lifetime lifetime, Basis basis) {
    super(value);
    bytes = value.bytes();
    this.version = version;
    bornAt = lifetime.bornAt();
    expiresAt = lifetime.expiresAt();
    long lead = expiresAt - lifetime.refreshAt();
    // Rounded up, so that a refresh is never late.
    refreshLead = (long) (float) lead < lead ? Math.nextUp((float) lead) : (float) lead;
    loadNanos = (float) lifetime.loadNanos();
    shard = (byte) basis.shard();
    seq = basis.seq();
    knownAt = basis.knownAt();
    boolean plain =
        basis.tagSlots().length == 0
            && basis.inputs() == null
            && basis.cover() == Basis.Cover.LOG
            && !lifetime.provisional();
    extras =
        plain
            ? Extras.NONE
            : new Extras(basis.tagSlots(), basis.inputs(), lifetime.provisional(), basis.cover());
    stamp = basis.stamp();
    requireRenewal();
  }

  /** An entry that nothing vouches for. It never enters L1, and so is never current. */
  public static <V> Entry<V> unconfirmed(Snapshot<V> value, long bornAt) {
    var nowhere = new Basis(0, NO_TAGS, 0, 0, bornAt, Basis.Cover.NONE);
    var none = new Lifetime.Of(bornAt, bornAt, bornAt, 0, false);
    return new Entry<>(value, NO_VERSION, none, nowhere);
  }

  @SuppressWarnings("unchecked")
  public Snapshot<V> snapshot() {
    return copied
        ? new Snapshot<>(null, (Supplier<V>) value, bytes)
        : new Snapshot<>((V) value, null, bytes);
  }

  /** Whether both have the very same value, as they do after a token check but not after a load. */
  @SuppressWarnings("ReferenceEquality")
  public boolean hasValueOf(Entry<V> other) {
    return value == other.value;
  }

  /** Itself, for where only its times are meant. */
  public Lifetime lifetime() {
    return this;
  }

  @Override
  public long bornAt() {
    return bornAt;
  }

  @Override
  public long expiresAt() {
    return expiresAt;
  }

  @Override
  public long refreshAt() {
    return expiresAt - (long) refreshLead;
  }

  @Override
  public long loadNanos() {
    return (long) loadNanos;
  }

  @Override
  public boolean provisional() {
    return extras.provisional;
  }

  /** That of its {@link #basis}, without making one. */
  public long seq() {
    return seq;
  }

  /** That of its {@link #basis}, without making one. */
  public @Nullable Inputs inputs() {
    return extras.inputs;
  }

  /** Its basis as of now. A later stamp than its flight's says the same: no doubt concerned it. */
  public synchronized Basis basis() {
    return new Basis(
        Byte.toUnsignedInt(shard),
        extras.tagSlots,
        stamp,
        seq,
        knownAt,
        extras.cover,
        extras.inputs);
  }

  /** Moves the deadline as far as the latest heartbeat allows. Only for an entry from L1. */
  public synchronized State renew(Freshness freshness, long now) {
    long latestStamp = freshness.stamp();
    Basis basis = basis();
    long trustedUntil = freshness.trustedUntil(basis);
    long until = Times.earlier(trustedUntil, freshness.servableUntil(this));
    if (retired || now - until >= 0 || freshness.isSuspect(basis)) {
      return State.UNUSABLE;
    }
    long dueAt = Times.later(freshness.dueAt(basis, this, trustedUntil), retryAt());
    boolean due = now - dueAt >= 0 && !extras.fetching;
    deadline = extras.fetching ? until : Times.earlier(until, dueAt);
    if (stamp != latestStamp) {
      stamp = latestStamp;
    }
    return due ? State.DUE : State.CURRENT;
  }

  /** Whether no invalidation can have been missed, however old the value is. */
  public synchronized boolean isTrusted(Freshness freshness, long now) {
    Basis basis = basis();
    return now - freshness.trustedUntil(basis) < 0 && !retired && !freshness.isSuspect(basis);
  }

  /**
   * Claims the one fetch that is to replace it, unless that is running or backing off. It must end
   * in {@link #fetchEnded}.
   */
  public synchronized boolean beginFetch(long now) {
    if (extras.fetching || retired || now - retryAt() < 0) {
      return false;
    }
    ownExtras().fetching = true;
    return true;
  }

  /**
   * Ends the fetch. One that succeeded has replaced this entry, so if the entry is still read, the
   * next attempt waits twice as long.
   */
  public synchronized void fetchEnded(long now, boolean attempted) {
    Extras own = ownExtras();
    own.fetching = false;
    own.retryAfter = now + (FIRST_BACKOFF << own.failedFetches) - bornAt;
    if (attempted && own.failedFetches < MAX_DOUBLINGS) {
      own.failedFetches++;
    }
    requireRenewal();
  }

  public synchronized boolean hasFailedToFetch() {
    return extras.failedFetches > 0;
  }

  /** Redis has a newer value: this one is served only until it is fetched or its trust runs out. */
  public synchronized void supersede(Freshness freshness) {
    knownAt = freshness.currentAt(basis());
    ownExtras().cover = Basis.Cover.SUPERSEDED;
    requireRenewal();
  }

  /** Called as the entry leaves L1, since handles and readers may still hold it. */
  public synchronized void retire() {
    retired = true;
    requireRenewal();
  }

  /** About how much heap it takes, with its key and value. It is the same each time. */
  public int heapBytes() {
    Inputs inputs = inputs();
    return OVERHEAD_BYTES + bytes + (inputs == null ? 0 : inputs.bytes());
  }

  private void requireRenewal() {
    deadline = bornAt - LONG_AGO;
  }

  private long retryAt() {
    return bornAt + extras.retryAfter;
  }

  private Extras ownExtras() {
    if (extras == Extras.NONE) {
      extras = new Extras(NO_TAGS, null, false, Basis.Cover.LOG);
    }
    return extras;
  }
}
