package io.l1l2.bus;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Redis's answer to one {@link Request}. */
public final class Reply {
  /** What the replies of one round trip share. */
  record Moment(Position head, String generation, long sentAt, long serverMillis, long audience) {}

  /** Of a plain read that could not be made. */
  static final Reply NOT_ASKED = new Reply(new byte[0], null);

  private final byte[] body;
  private final List<byte[]> common;
  private final List<byte[]> values;
  private final @Nullable Moment moment;

  Reply(byte[] body, @Nullable Moment moment) {
    this(body, List.of(), List.of(), moment);
  }

  /** Of a plain read. */
  Reply(List<byte[]> values, List<byte[]> common, Moment moment) {
    this(values.get(0), values, common, moment);
  }

  private Reply(byte[] body, List<byte[]> values, List<byte[]> common, @Nullable Moment moment) {
    this.values = values;
    this.body = body;
    this.common = common;
    this.moment = moment;
  }

  /**
   * Whether the answer comes from a history that has everything this node knew. A script's always
   * does. A plain read's that may not has no other content.
   */
  public boolean isVouchedFor() {
    return moment != null;
  }

  /**
   * What the script returned for the request; of a plain read, its first key's value or nothing.
   */
  public byte[] body() {
    return body;
  }

  /** Of a plain read, the reply that one of its keys would have had alone. */
  public Reply ofKey(int index) {
    return index == 0 || moment == null
        ? this
        : new Reply(values.get(index), List.of(), common, moment);
  }

  /** Of a plain read, the value of each common key, or nothing. */
  public List<byte[]> common() {
    return common;
  }

  /** Of a plain read, the shard's generation. */
  public String generation() {
    return requireNonNull(moment).generation();
  }

  /** The head of the shard's log when the answer was given. */
  public Position head() {
    return requireNonNull(moment).head();
  }

  /** When the request was sent, on the node's clock. */
  public long sentAt() {
    return requireNonNull(moment).sentAt();
  }

  /** The server's time when it answered, rounded down; of a plain read, that or a little later. */
  public long serverMillis() {
    return requireNonNull(moment).serverMillis();
  }

  /** How many subscribers were told of the changes that its round trip made, if it made any. */
  long audience() {
    return moment == null ? 0 : moment.audience();
  }
}
