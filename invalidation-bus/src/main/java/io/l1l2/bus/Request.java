package io.l1l2.bus;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One unit of work for a script, within one shard. It is submitted once. */
public final class Request {
  final int shard;
  final List<String> keys;
  final List<byte[]> args;
  final CompletableFuture<Reply> reply = new CompletableFuture<>();
  @Nullable Consumer<byte[]> lateReply;
  long deadline;

  /** Describes a request; its keys must all start with the shard's prefix. */
  public Request(int shard, List<String> keys, List<byte[]> args) {
    this.shard = shard;
    this.keys = keys;
    this.args = args;
  }

  /**
   * The outcome. It fails if Redis did not answer in time, in which case the script may still have
   * run, or may yet. It completes on a Redisson or timer thread: do not block there.
   */
  public CompletableFuture<Reply> reply() {
    return reply;
  }

  /** Sets what to do with a reply that arrives after {@link #reply()} has failed. */
  public Request onLateReply(Consumer<byte[]> action) {
    lateReply = action;
    return this;
  }

  int bytes() {
    int bytes = 0;
    for (byte[] arg : args) {
      bytes += arg.length;
    }
    return bytes;
  }
}
