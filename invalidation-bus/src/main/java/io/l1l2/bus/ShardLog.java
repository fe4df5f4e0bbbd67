package io.l1l2.bus;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What this node knows of one shard's change log.
 *
 * <p>The <i>cursor</i> is the position up to which every change has reached the listener. The
 * heartbeat advances it, and publishes the confirmation time after the changes.
 *
 * <p>The <i>frontier</i> holds the positions that Redis has shown this node and has not vouched for
 * since. Every request carries it. A reply that does not report a loss vouches for what its request
 * carried, and its own head takes their place, so the frontier is as small as the number of
 * concurrent requests and yet covers every write that this node made or saw.
 *
 * <p>A record names the mark before it, so hints form a chain, and a history that has a position
 * has all that lead to it. Frontier and cursor both move along that chain without asking Redis.
 *
 * <p>Pub/Sub ignores databases, so a hint from another log may be another database's, or may show
 * that this shard's log was replaced. It is not delivered. The first of each log asks for a sync,
 * which distrusts the whole shard if the log was replaced.
 *
 * <p>If the listener throws at a change, it is told to distrust the whole shard instead. The shard
 * is not confirmed again until it has taken that.
 */
final class ShardLog {
  private static final int MAX_HINTED = 8192;
  private static final int REMEMBERED_POSITIONS = 1024;
  private static final int MAX_OTHER_LOGS = 256;

  private final int shard;
  private final GuardedListener listener;
  private final Runnable syncSoon;
  private final Set<String> otherLogs = new HashSet<>();

  /** Changes past the cursor that the listener already has, by sequence number. */
  private final Map<Long, Header> hinted = new HashMap<>();

  private final @Nullable Position[] passed = new Position[REMEMBERED_POSITIONS];
  private volatile @Nullable Position cursor;
  private volatile List<Position> frontier = List.of();
  private volatile @Nullable Position delivered;
  private volatile long confirmedAt;
  private long repairs;
  private boolean owesDoubt;

  ShardLog(int shard, GuardedListener listener, long longAgo, Runnable syncSoon) {
    this.shard = shard;
    this.listener = listener;
    this.syncSoon = syncSoon;
    confirmedAt = longAgo;
  }

  /** Moves the cursor over the changes that hints have delivered, and returns it. */
  synchronized @Nullable Position skipHinted() {
    Position at = cursor;
    for (Position next; at != null && (next = hintedAfter(at)) != null; at = next) {
      hinted.remove(next.seq());
      moveTo(next);
    }
    return at;
  }

  synchronized List<Position> frontierAndCursor() {
    Position at = cursor;
    return at == null || frontier.contains(at)
        ? frontier
        : Stream.concat(frontier.stream(), Stream.of(at)).toList();
  }

  List<Position> frontier() {
    return frontier;
  }

  long confirmedAt() {
    return confirmedAt;
  }

  /** A position that any request sent from now on will reflect, once there is one. */
  @Nullable Position latest() {
    List<Position> known = frontier;
    Position latest = null;
    for (int i = 0; i < known.size(); i++) {
      latest = latest == null || known.get(i).seq() > latest.seq() ? known.get(i) : latest;
    }
    return latest;
  }

  /**
   * The position up to which the listener has every change: the cursor, or hints that follow it.
   */
  @Nullable Position delivered() {
    return delivered;
  }

  /** How many changes the heartbeat has delivered before their hint. */
  synchronized long repairs() {
    return repairs;
  }

  /**
   * Whether the cursor recently stood at this very position, or hints lead from it to there. A
   * lower sequence number proves nothing: Redis may have lost history, and be giving the numbers
   * out again.
   */
  synchronized boolean hasPassed(Position position) {
    if (owesDoubt) {
      return false;
    }
    Position at = cursor;
    while (at != null && at.seq() < position.seq()) {
      at = hintedAfter(at);
    }
    return position.equals(at)
        || position.equals(passed[Math.floorMod(position.seq(), passed.length)]);
  }

  /** Takes in the head from a reply to a request that carried these positions. */
  synchronized void observe(List<Position> carried, Position head, boolean lost) {
    if (lost) {
      restartAt(head);
    }
    List<Position> known = new ArrayList<>(frontier);
    known.removeAll(carried);
    known.add(head);
    setFrontier(known);
  }

  /** Takes in a head that was read without a script, if these positions are known to lead to it. */
  boolean observeIfLater(List<Position> known, Header head) {
    if (known.size() == 1 && known.get(0).equals(head.position())) {
      return true;
    }
    synchronized (this) {
      boolean later = !known.isEmpty() && known.stream().allMatch(from -> leadsTo(from, head));
      if (later) {
        observe(known, head.position(), false);
      }
      return later;
    }
  }

  /** Has the listener distrust whatever it has read from the shard. */
  synchronized void distrust() {
    if (cursor != null) {
      doubt();
    }
  }

  /** Delivers a change ahead of the heartbeat, unless the listener already has it. */
  synchronized void hint(Change change) {
    Position position = change.position();
    Position at = cursor;
    if (at == null) {
      deliver(change, BusListener.UNORDERED);
    } else if (!at.isInLogOf(position)) {
      heardOfOtherLog(position.logId());
    } else if (position.seq() > at.seq() && !change.header().equals(hinted.get(position.seq()))) {
      deliver(change, position.seq());
      if (hinted.size() < MAX_HINTED) {
        hinted.put(position.seq(), change.header());
        setFrontier(frontier);
        extendDelivered();
      }
    }
  }

  /**
   * Applies the reply to a sync that was sent from cursor {@code from}.
   *
   * @param changes the records after that cursor, or null if the log could not supply them
   * @return whether the shard is now confirmed as of {@code sentAt}
   */
  synchronized boolean advance(
      @Nullable Position from, @Nullable List<Change> changes, Position head, long sentAt) {
    Position at = cursor;
    if (at != null && !at.equals(from)) {
      return false; // Another reply restarted the log meanwhile.
    }
    if (at == null || changes == null || !follows(at, changes, head)) {
      restartAt(head);
    } else {
      for (Change change : changes) {
        at = change.position();
        if (!change.header().equals(hinted.remove(at.seq()))) {
          repairs++;
          listener.hintRepaired();
          deliver(change, at.seq());
        }
        moveTo(at);
      }
      if (!at.equals(head)) {
        return false;
      }
    }
    if (owesDoubt) {
      doubt();
    }
    if (owesDoubt) {
      throw new IllegalStateException("The listener has missed changes to shard " + shard);
    }
    confirmedAt = sentAt;
    return true;
  }

  private static boolean follows(Position from, List<Change> changes, Position head) {
    long seq = from.seq();
    for (Change change : changes) {
      if (change.position().seq() != ++seq || !change.position().isInLogOf(from)) {
        return false;
      }
    }
    return changes.isEmpty() ? from.equals(head) : seq <= head.seq();
  }

  private void heardOfOtherLog(String id) {
    if (otherLogs.size() == MAX_OTHER_LOGS) {
      otherLogs.clear();
    }
    if (otherLogs.add(id)) {
      syncSoon.run();
    }
  }

  private @Nullable Position hintedAfter(Position position) {
    Header next = hinted.get(position.seq() + 1);
    return next != null && next.follows(position) ? next.position() : null;
  }

  private boolean leadsTo(Position from, Header head) {
    Position at = from;
    while (at != null && at.seq() + 1 < head.position().seq()) {
      at = hintedAfter(at);
    }
    return at != null && (head.follows(at) || head.position().equals(at));
  }

  /** Puts the end of its chain of hints in the place of each position. */
  private void setFrontier(List<Position> positions) {
    List<Position> ends = new ArrayList<>(positions.size());
    for (Position position : positions) {
      Position end = position;
      for (Position next; (next = hintedAfter(end)) != null; ) {
        end = next;
      }
      if (!ends.contains(end)) {
        ends.add(end);
      }
    }
    frontier = List.copyOf(ends);
  }

  private void restartAt(Position head) {
    hinted.clear();
    otherLogs.clear();
    doubt();
    delivered = null;
    moveTo(head);
  }

  private void moveTo(Position position) {
    passed[Math.floorMod(position.seq(), passed.length)] = position;
    cursor = position;
    Position known = delivered;
    if (known == null || known.seq() < position.seq()) {
      delivered = position;
      extendDelivered();
    }
  }

  private void extendDelivered() {
    Position end = requireNonNull(delivered);
    for (Position next; (next = hintedAfter(end)) != null; ) {
      end = next;
    }
    delivered = end;
  }

  private void deliver(Change change, long seq) {
    if (change.isRetirement()) {
      doubt();
      return;
    }
    for (String subject : change.subjects()) {
      if (!listener.changed(subject, seq)) {
        doubt();
      }
    }
  }

  private void doubt() {
    owesDoubt = !listener.continuityLost(shard);
  }
}
