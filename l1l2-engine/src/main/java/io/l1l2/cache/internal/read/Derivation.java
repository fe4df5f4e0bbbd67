package io.l1l2.cache.internal.read;

import io.l1l2.cache.internal.model.Basis;
import io.l1l2.cache.internal.model.Doubts;
import io.l1l2.cache.internal.model.Entry;
import io.l1l2.cache.internal.model.Input;
import io.l1l2.cache.internal.model.Inputs;
import io.l1l2.cache.internal.model.Lifetime;
import io.l1l2.cache.internal.model.Lifetimes;
import io.l1l2.cache.internal.model.Times;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What a loader's inputs mean for its result: what voids it, how long it lives, and whether Redis
 * may have it.
 *
 * <p>The result's inputs include the inputs' own, so nothing is ever followed recursively. Its
 * trust counts from the oldest confirmation among their shards. A flight's inputs are known only
 * when it lands, so a reader who joined it checks them then.
 */
final class Derivation {
  private final Doubts node;
  private final Inputs inputs;
  private final List<Reading.Seen> seen = new ArrayList<>();

  /** Whether every change to an input will be noticed. */
  private final boolean vouched;

  Derivation(List<Reading> readings, boolean incomplete, Doubts node) {
    this.node = node;
    boolean complete = !incomplete;
    Map<String, Input> all = new LinkedHashMap<>();
    for (Reading reading : readings) {
      if (!reading.isOf(node)) {
        complete = false;
        continue;
      }
      Reading.Seen value = reading.seen();
      complete &= reading.isAnswered();
      complete &=
          add(new Input(reading.address, value == null ? Entry.NO_VERSION : value.version()), all);
      if (value != null) {
        seen.add(value);
      }
      Inputs deeper = value == null ? null : value.basis().inputs();
      if (deeper != null) {
        complete &= deeper.isComplete();
        for (Input input : deeper.list()) {
          complete &= add(input, all);
        }
      }
    }
    vouched = complete;
    try {
      inputs = new Inputs(all.values(), complete, node.inputs);
    } finally {
      Reference.reachabilityFence(readings); // They hold the scopes until the inputs do.
    }
  }

  /** Tells whether there was room. Two versions of one key cannot both be in Redis. */
  private static boolean add(Input input, Map<String, Input> all) {
    if (all.size() == Inputs.LIMIT && !all.containsKey(input.address().subject())) {
      return false;
    }
    all.merge(
        input.address().subject(),
        input,
        (a, b) -> a.version() == b.version() ? a : new Input(a.address(), Entry.NO_VERSION));
    return true;
  }

  @SuppressWarnings("ReferenceEquality")
  boolean isOf(Doubts other) {
    return node == other;
  }

  boolean isFull() {
    return inputs.list().size() == Inputs.LIMIT && !vouched;
  }

  boolean mayBeStored() {
    return vouched && inputs.areInRedis();
  }

  /** The value is only as certain as its least certain input. */
  Basis applyTo(Basis own) {
    long currentAt = own.knownAt();
    Basis.Cover cover = own.cover();
    for (Reading.Seen input : seen) {
      currentAt = Times.earlier(currentAt, input.currentAt());
      cover = input.basis().cover() == Basis.Cover.LOG ? cover : Basis.Cover.NONE;
    }
    return own.derivedFrom(inputs, currentAt).asOf(currentAt, cover);
  }

  /**
   * The value ends with its first input, since an input that has expired may come back changed,
   * unannounced.
   */
  Lifetime applyTo(Lifetime own, Lifetimes<?> lifetimes) {
    long nanos = own.nanos();
    boolean provisional = own.provisional();
    for (Reading.Seen input : seen) {
      // An expired input cannot set the end, unless its short life was all that bounded its error.
      if (!input.expired() || input.lifetime().provisional()) {
        nanos = Math.min(nanos, Math.max(0, input.lifetime().expiresAt() - own.bornAt()));
      }
      provisional |= input.lifetime().provisional();
    }
    Lifetime cut = lifetimes.of(own.bornAt(), nanos, own.loadNanos(), provisional);
    return vouched ? cut : lifetimes.briefly(cut);
  }
}
