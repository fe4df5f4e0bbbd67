package io.l1l2.bus;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps this node's line in the roster. Its renewal rides on shard 0's heartbeat, and brings the
 * switches back. Not every heartbeat has one, since each is a write that Redis must replicate.
 */
public final class Presence {
  /** How often an unchanged line is renewed, if the heartbeat is that fast. */
  public static final Duration RENEWAL = Duration.ofSeconds(1);

  private static final Duration LEAST_KEPT = Duration.ofMinutes(1);
  private static final int HEARTBEATS_KEPT = 8;

  /**
   * What the line says, and who hears of each renewal. Its calls come on the heartbeat's thread.
   */
  public interface Subject {
    /** The line's text as it is now. */
    String describe();

    /** Redis has the text that {@link #describe} last gave to be sent, and these switches. */
    void listed(String text, List<Notice> switches);
  }

  private final Noticeboard board;
  private final String id;
  private final NodeClock clock;
  private final long keepMillis;
  private volatile @Nullable Subject subject;
  private volatile boolean hurried = true;

  // Only the heartbeat's thread uses these.
  private String sent = "";
  private String seen = "";
  private long sentAt;
  private long renewals;
  private boolean listedBefore;
  private boolean restsABeat;

  Presence(Noticeboard board, String id, BusSettings settings) {
    this.board = board;
    this.id = id;
    clock = settings.clock();
    keepMillis = Math.max(LEAST_KEPT.toMillis(), HEARTBEATS_KEPT * settings.heartbeat().toMillis());
  }

  /** Lists the node from the next heartbeat on. */
  public void join(Subject node) {
    subject = node;
  }

  /** Has the next heartbeat renew the line. */
  public void hurry() {
    hurried = true;
  }

  /** Takes the node off the roster, for good. If Redis does not hear of it, the line ages out. */
  public void leave() {
    if (subject != null) {
      subject = null;
      var unused = board.strikeOff(id);
    }
  }

  /**
   * The request for a heartbeat to take along, if one is due. A text that keeps changing waits for
   * its time, and one that has come to rest goes at once.
   */
  @Nullable Request due() {
    Subject node = subject;
    if (node == null || restsABeat) {
      restsABeat = false;
      return null;
    }
    boolean asked = hurried;
    if (asked) {
      hurried = false; // Before the text is taken, so that a later change hurries the next one.
    }
    String text = node.describe();
    boolean atRest = text.equals(seen);
    seen = text;
    long now = clock.real();
    if (!asked && now - sentAt < RENEWAL.toNanos() && (text.equals(sent) || !atRest)) {
      return null;
    }
    sent = text;
    sentAt = now;
    return board.renewal(id, keepMillis, ++renewals + " " + text, listedBefore);
  }

  /**
   * Takes the outcome of the request that was due. After a failure one heartbeat goes alone: while
   * a Cluster moves the slot, the renewal's absent keys would fail them all.
   */
  void renewed(@Nullable Reply reply) {
    Subject node = subject;
    if (reply == null) {
      restsABeat = true;
      hurried = true;
    } else if (node != null) {
      listedBefore = true;
      node.listed(sent, Notice.allIn(reply.body(), reply.serverMillis()));
    }
  }
}
