package io.l1l2.testkit;

import java.util.List;

/** A running Redis: a {@link RedisServer}, {@link RedisSentinel} or {@link RedisCluster}. */
public interface RedisTopology extends AutoCloseable {
  /** The address, in the form that the library takes. */
  String uri();

  /** The servers that take writes now. */
  List<RedisServer> masters();

  /** Every server that holds data, running or not, in a fixed order. */
  List<RedisServer> nodes();

  /** Ends every process and deletes its files. */
  @Override
  void close();
}
