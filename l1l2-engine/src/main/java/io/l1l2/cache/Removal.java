package io.l1l2.cache;

import io.l1l2.bus.Keyspace;
import io.l1l2.bus.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.LongStream;

/**
 * One subject to invalidate in one shard: the request to {@code invalidate.lua}, and the item in
 * the replay queue.
 *
 * @param lagMillis how long Redis remembers the time, for {@code sourceLag}
 * @param version the source version below which values are kept out
 * @param floorMillis for how long they are
 * @param locally makes this node forget the subject
 */
record Removal(
    int shard,
    String subject,
    long lagMillis,
    OptionalLong version,
    long floorMillis,
    Runnable locally) {

  Removal(int shard, String subject, Runnable locally) {
    this(shard, subject, 0, OptionalLong.empty(), 0, locally);
  }

  Request request(Keyspace keyspace) {
    List<String> keys =
        subject.equals(Subjects.SHARD) ? List.of() : List.of(keyspace.prefix(shard) + subject);
    return lagMillis == 0 && version.isEmpty()
        ? new Request(shard, keys, List.of(Wire.bytes(subject)))
        : request(keys, List.of());
  }

  /** The request with a role, which may be granted a lease under the generations among the keys. */
  Request request(List<String> keys, List<String> role) {
    List<byte[]> args = new ArrayList<>(4 + role.size());
    args.add(Wire.bytes(subject));
    args.add(Wire.bytes(lagMillis));
    args.add(Wire.bytes(Wire.sortable(version)));
    args.add(Wire.bytes(floorMillis));
    role.forEach(arg -> args.add(Wire.bytes(arg)));
    return new Request(shard, keys, args);
  }

  /** A new item that does the work of this one and of an earlier one for the same subject. */
  Removal after(Removal earlier) {
    return new Removal(
        shard,
        subject,
        Math.max(lagMillis, earlier.lagMillis),
        LongStream.concat(version.stream(), earlier.version.stream()).max(),
        Math.max(floorMillis, earlier.floorMillis),
        locally);
  }
}
