package io.l1l2.bus;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One unit of work for Redis, within one shard. It is submitted once. */
public final class Request {
  /**
   * The keys and arguments that many requests share. A round trip has them once for each run of
   * requests that have them in common.
   *
   * @param keys the shared keys
   * @param args the shared arguments
   */
  public record Common(List<String> keys, List<String> args) {
    public static final Common NONE = new Common(List.of(), List.of());
  }

  /** A request or a reply of this many bytes would hold up others, and travels apart. */
  public static final int LARGE = 256 * 1024;

  /** How many keys of a plain read make a round trip full. */
  public static final int MOST_KEYS = Window.FULL_TRIP;

  final int shard;
  final Common common;
  final List<String> keys;
  final List<byte[]> args;
  final CompletableFuture<Reply> reply = new CompletableFuture<>();
  @Nullable Consumer<Reply> lateReply;
  long queuedAt;
  boolean large;
  int leastWeight = 1;

  /** How much the request adds to a round trip, in either direction, as far as is known. */
  int bytes;

  /** Describes a request; its keys must all start with the shard's prefix. */
  public Request(int shard, Common common, List<String> keys, List<byte[]> args) {
    this.shard = shard;
    this.common = common;
    this.keys = keys;
    this.args = args;
    for (int i = 0; i < args.size(); i++) {
      bytes += args.get(i).length;
    }
    large = bytes >= LARGE;
  }

  /**
   * A request for a {@linkplain InvalidationBus#plainReads plain read} of up to {@link #MOST_KEYS}.
   */
  public static Request get(int shard, Common common, List<String> keys) {
    var request = new Request(shard, common, keys, List.of());
    request.leastWeight = keys.size();
    return request;
  }

  /**
   * The outcome. It fails if Redis did not answer in time, in which case the script may still have
   * run, or may yet. It completes on a Redisson or timer thread: do not block there.
   */
  public CompletableFuture<Reply> reply() {
    return reply;
  }

  /** Has the request travel with the large ones, since its reply may be large. */
  public Request asLarge() {
    large = true;
    return this;
  }

  /** Tells how many bytes the reply will have. */
  public Request expecting(int replyBytes) {
    bytes += replyBytes;
    return this;
  }

  /** Sets what to do with a reply that arrives after {@link #reply()} has failed. */
  public Request onLateReply(Consumer<Reply> action) {
    lateReply = action;
    return this;
  }
}
