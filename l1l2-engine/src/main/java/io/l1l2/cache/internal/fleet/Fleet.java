package io.l1l2.cache.internal.fleet;

import io.l1l2.cache.NodeInfo;
import io.l1l2.cache.internal.write.Everywhere;
import java.time.Duration;
import java.util.List;

/** A node's view of all nodes: {@link RedisFleet}, or {@link Alone}. */
public interface Fleet extends Everywhere {
  List<NodeInfo> nodes();

  /** Is told of a cache before its first read. */
  void defined(Duration localTtl);
}
