package io.l1l2.cache.internal.fleet;

import io.l1l2.bus.Notice;
import io.l1l2.cache.NodeInfo;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A node's line in the roster, whose text after the renewal's number is {@code <localTtl ms>
 * <records applied> <version> <name>}.
 */
record Member(
    String name,
    String id,
    String version,
    Duration sinceContact,
    long changesBehind,
    Duration localTtl)
    implements NodeInfo {
  private static final Pattern TEXT =
      Pattern.compile("\\d{1,18} (\\d{1,13}) (\\d{1,18}) ([^ ]+) (.+)", Pattern.DOTALL);

  /**
   * {@code applied} is the sum, over the shards, of the sequence numbers that the node has reached.
   */
  static String text(long localTtlMillis, long applied, String version, String escapedName) {
    return localTtlMillis + " " + applied + " " + version + " " + escapedName;
  }

  /** The time that such a text starts with. */
  static Duration localTtlIn(String text) {
    return Duration.ofMillis(Long.parseLong(text, 0, text.indexOf(' '), 10));
  }

  /** Whether the line stands for nodes whose own lines Redis may have lost. */
  static boolean isStandIn(NodeInfo line) {
    return line.id().startsWith("?");
  }

  /** The roster's nodes, and one member in the place of all its stand-ins. */
  static List<NodeInfo> toWaitFor(List<NodeInfo> lines) {
    Stream<NodeInfo> unlisted =
        lines.stream()
            .filter(Member::isStandIn)
            .max(Comparator.comparing(NodeInfo::localTtl))
            .stream()
            .map(
                line ->
                    new Member(
                        "(unlisted nodes)",
                        "?",
                        "unknown",
                        line.sinceContact(),
                        0,
                        line.localTtl()));
    return Stream.concat(lines.stream().filter(line -> !isStandIn(line)), unlisted).toList();
  }

  /** Empty if it is no node's line. The name stays escaped, so that it is safe to print. */
  static Optional<NodeInfo> of(Notice line, long records) {
    Matcher parts = TEXT.matcher(line.text());
    if (!parts.matches()) {
      return Optional.empty();
    }
    return Optional.of(
        new Member(
            parts.group(4),
            line.name(),
            parts.group(3),
            Duration.ofMillis(line.ageMillis()),
            Math.max(0, records - Long.parseLong(parts.group(2))),
            Duration.ofMillis(Long.parseLong(parts.group(1)))));
  }
}
