package io.l1l2.operations;

import io.l1l2.bus.Presence;
import io.l1l2.cache.NodeInfo;
import java.time.Duration;
import java.util.List;

/**
 * A node in the roster. {@link NodeInfo} explains the components that it shares.
 *
 * @param overdue whether it has been out of contact for so long that it no longer trusts its L1
 */
public record Member(
    String name,
    String id,
    String version,
    Duration sinceContact,
    long changesBehind,
    Duration localTtl,
    boolean overdue) {

  static Member of(NodeInfo node) {
    return new Member(
        Names.unescape(node.name()),
        node.id(),
        node.version(),
        node.sinceContact(),
        node.changesBehind(),
        node.localTtl(),
        node.sinceContact().compareTo(node.localTtl().plus(Presence.RENEWAL)) > 0);
  }

  static List<Member> allOf(List<NodeInfo> nodes) {
    return nodes.stream().map(Member::of).toList();
  }
}
