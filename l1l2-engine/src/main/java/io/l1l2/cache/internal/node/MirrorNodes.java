package io.l1l2.cache.internal.node;

import io.l1l2.cache.internal.mirror.Mirror;
import io.l1l2.cache.internal.model.NodeSettings;
import java.util.ArrayList;
import java.util.List;

/**
 * A node reaches each mirror through a node of that side, which has no caches and is in no roster.
 * With its own threads, breakers and replay queue, that one's trouble holds up nothing at home.
 */
final class MirrorNodes {
  private final List<Node> nodes = new ArrayList<>();

  /** Starts them all, or none. */
  MirrorNodes(List<NodeSettings> sides) {
    for (NodeSettings side : sides) {
      try {
        nodes.add(new Node(side, List.of()));
      } catch (IllegalStateException e) {
        close();
        throw new IllegalStateException(
            "Cannot mirror to namespace '" + side.namespace() + "'. " + e.getMessage(), e);
      } catch (RuntimeException | Error e) {
        close();
        throw e;
      }
    }
  }

  Mirrors mirrors() {
    return new Mirrors(
        nodes.stream()
            .map(node -> new Mirror(node.parts.link(), node.parts.keyspace(), node.parts.fleet()))
            .toList());
  }

  void close() {
    nodes.forEach(Node::close);
  }
}
