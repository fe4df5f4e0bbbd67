package io.l1l2.cache.internal.l2;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.l1l2.bus.Keyspace;
import io.l1l2.bus.Reply;
import io.l1l2.cache.internal.model.Address;
import io.l1l2.cache.internal.model.Basis;
import io.l1l2.cache.internal.model.Entry;
import io.l1l2.cache.internal.model.Input;
import io.l1l2.cache.internal.model.Inputs;
import io.l1l2.cache.internal.model.Lifetime;
import io.l1l2.cache.internal.model.OnMiss;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One key's question to Redis. It may be asked several times, and one thread at a time uses it. */
public final class Question<V> {
  /** Who asks. It is told of a reply at once, on the thread that receives it. */
  public interface Asker {
    Address address();

    /** Why its answer will be current. */
    Basis basis();

    void rebase(Basis basis);

    /** Takes the lease or fence that the latest reply granted, or null. */
    void hold(@Nullable Lease lease);

    /** Whether a value of this age would be an answer. */
    boolean accepts(Lifetime lifetime);
  }

  final Asker asker;
  private final @Nullable Entry<V> known;
  private final OnMiss onMiss;
  private final StoredEntries<V> entries;
  private final PlainReads plainReads;

  /** The version token of a value that Redis need not send. */
  @Nullable String token;

  /** Whether that value is to count as a miss, rather than as unchanged. */
  boolean replace;

  /** Whether it is asked by a plain read. Only the first asking can be. */
  boolean plain;

  private @Nullable Reply reply;
  private @Nullable StoredValue found;

  /** Why the value that was found is current, once its inputs have been checked. */
  private @Nullable Basis vouched;

  private boolean answeredBefore;
  private @Nullable String firstSetback;

  Question(
      Asker asker,
      @Nullable Entry<V> entry,
      OnMiss onMiss,
      StoredEntries<V> entries,
      PlainReads plainReads) {
    this.asker = asker;
    this.onMiss = onMiss;
    this.entries = entries;
    this.plainReads = plainReads;
    known = entry == null || entry.version == Entry.NO_VERSION ? null : entry;
    if (known != null) {
      token = Wire.token(known.version);
      replace = !asker.accepts(known.lifetime());
    }
  }

  public boolean isPlain() {
    return plain;
  }

  void take(@Nullable Reply answer) {
    reply = answer;
    found = null;
    vouched = null;
  }

  /**
   * Finds the value in the reply, and tells whether it has inputs. Must precede {@link #finding}.
   */
  boolean locate() {
    Reply answer = reply;
    if (answer == null || !answer.isVouchedFor()) {
      return false;
    }
    StoredValue stored = plain ? entries.inPlainRead(answer) : entries.inScriptReply(answer);
    found = stored;
    boolean derived =
        stored != null
            && (Replies.isUnchanged(answer)
                ? known != null && known.inputs() != null
                : stored.isDerived());
    vouched = derived ? null : asker.basis();
    return derived;
  }

  /** The inputs of a value that has them, or null if they cannot be read. */
  @Nullable List<Input> inputs(Keyspace keyspace) {
    return Replies.isUnchanged(requireNonNull(reply))
        ? requireNonNull(requireNonNull(known).inputs()).list()
        : entries.inputsOf(requireNonNull(found), keyspace);
  }

  /** Is told that the inputs were all current at this time. */
  void vouch(Inputs inputs, long time) {
    vouched = asker.basis().derivedFrom(inputs, time);
  }

  /** Reads the reply. This decodes the value, so it must not run on Redisson's threads. */
  public Finding<V> finding() {
    Finding<V> finding = read(reply);
    plain = false;
    answeredBefore = true;
    return finding;
  }

  private Finding<V> read(@Nullable Reply answer) {
    if (answer == null || !answer.isVouchedFor()) {
      if (plain) {
        plainReads.failed();
      }
      return answer == null ? new Finding.Missing<>() : new Finding.Undecided<>();
    }
    StoredValue stored = found;
    if (!answeredBefore) {
      plainReads.answered(answer.body().length, stored != null);
    }
    if (stored != null) {
      return vouched == null
          ? new Finding.Unusable<>()
          : entries.decode(stored, answer, known, vouched);
    } else if (plain) {
      // Only the script grants leases and fences.
      return onMiss == OnMiss.REPORT ? new Finding.Missing<>() : new Finding.Undecided<>();
    } else if (Replies.isBusy(answer)) {
      String setback = Replies.setback(answer);
      firstSetback = requireNonNullElse(firstSetback, setback);
      return new Finding.Busy<>(
          !setback.isEmpty() && !setback.equals(firstSetback), Replies.hasFailed(answer));
    }
    return new Finding.Missing<>();
  }

  /**
   * After a busy reply, reads a value that was offered. Null if Redis must be asked again.
   *
   * <p>The reply found a lease, and Redis offers a value only if its lease held to the end. So the
   * value with that lease's token is as current as one in the reply would have been. A derived
   * value also needs its inputs checked, which takes a round trip anyway.
   */
  public Finding.@Nullable Value<V> findingIn(byte @Nullable [] offer) {
    Reply busy = requireNonNull(reply);
    StoredValue stored = offer == null ? null : entries.inOffer(offer, busy);
    return stored != null
            && !stored.isDerived()
            && entries.decode(stored, busy, null, asker.basis()) instanceof Finding.Value<V> value
        ? value
        : null;
  }

  /**
   * Makes the next asking treat the value just found as a miss, so that a lease to replace it is
   * granted. Tells whether this is the first such attempt.
   */
  public boolean replaceFound() {
    boolean first = !replace;
    token = requireNonNull(found).token();
    replace = true;
    return first;
  }

  /** Whether this node had the key until another node stored a different value in its place. */
  public boolean wasSuperseded() {
    return known != null
        && known.basis().cover() == Basis.Cover.SUPERSEDED
        && !known.basis().hasChangedInput();
  }
}
