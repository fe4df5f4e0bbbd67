package io.l1l2.bus;

/** A script's answer to one {@link Request}. */
public final class Reply {
  private final byte[] body;
  private final Position head;
  private final long sentAt;

  Reply(byte[] body, Position head, long sentAt) {
    this.body = body;
    this.head = head;
    this.sentAt = sentAt;
  }

  /** What the script returned for the request. */
  public byte[] body() {
    return body;
  }

  /** The head of the shard's log when the script ended. */
  public Position head() {
    return head;
  }

  /** When the request was sent, on the node's clock. The answer was true at or after this time. */
  public long sentAt() {
    return sentAt;
  }
}
