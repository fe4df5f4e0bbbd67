package io.l1l2.testkit;

import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** Tells, for one pipelined connection, which request a frame from Redis answers. */
final class ReplyMatcher {
  private static final Set<String> MESSAGES = Set.of("message", "smessage", "pmessage");

  /** A request on its way. A silent one is a proxy's copy, whose reply the client must not see. */
  record Request(Command command, @Nullable Interception interception, boolean silent) {}

  private final Queue<Request> unanswered = new ConcurrentLinkedQueue<>();
  private volatile boolean subscriber;
  private int confirmations;

  void expect(Request request) {
    if (isSubscription(request.command())) {
      subscriber = true;
    }
    unanswered.add(request);
  }

  /** The first word of a Pub/Sub or other pushed frame, or "" for an ordinary reply. */
  String pushKind(byte[] frame) {
    boolean pushed = frame[0] == '>';
    if ((pushed || (subscriber && frame[0] == '*'))
        && Resp.decode(frame) instanceof List<?> list
        && !list.isEmpty()
        && Resp.asText(list.get(0)) instanceof String kind
        && (pushed || isMessage(kind) || kind.endsWith("subscribe"))) {
      return kind;
    }
    return "";
  }

  static boolean isMessage(String pushKind) {
    return MESSAGES.contains(pushKind);
  }

  /** The request that the next frame answers, or null if Redis sent it unasked. */
  @Nullable Request answeredBy(String pushKind) {
    Request oldest = unanswered.peek();
    if (oldest == null) {
      return null;
    }
    if (!pushKind.isEmpty()) {
      if (!pushKind.equalsIgnoreCase(oldest.command().name())) {
        return null;
      }
      // A subscription is confirmed once for each channel that it names.
      if (++confirmations < oldest.command().argumentCount()) {
        return oldest;
      }
    }
    confirmations = 0;
    return unanswered.remove();
  }

  private static boolean isSubscription(Command command) {
    return command.name().endsWith("SUBSCRIBE");
  }
}
