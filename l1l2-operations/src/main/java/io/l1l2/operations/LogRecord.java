package io.l1l2.operations;

import io.l1l2.bus.Position;
import io.l1l2.cache.internal.names.Subjects;
import java.time.Instant;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A record of a shard's log, read for people. */
record LogRecord(
    Position position, @Nullable Instant time, @Nullable String node, List<String> lines) {
  private static final Pattern HEADER = Pattern.compile("(\\S+ \\d+ \\S+) \\S+ \\S+");
  private static final Pattern SIGNATURE = Pattern.compile("r::1 (\\d{13}) (.*)", Pattern.DOTALL);

  /** Reads a record, or throws {@link IllegalArgumentException}. */
  static LogRecord parse(String text) {
    List<String> lines = List.of(text.split("\n", -1));
    Matcher header = HEADER.matcher(lines.get(0));
    if (!header.matches()) {
      throw new IllegalArgumentException("Not a log record");
    }
    Position position = Position.parse(header.group(1));
    Matcher signature = SIGNATURE.matcher(lines.get(lines.size() - 1));
    return signature.matches()
        ? new LogRecord(
            position,
            Instant.ofEpochMilli(Long.parseLong(signature.group(1))),
            Names.unescape(signature.group(2)),
            lines.subList(1, lines.size() - 1))
        : new LogRecord(position, null, null, lines.subList(1, lines.size()));
  }

  /** The change that one of the {@link #lines} stands for. */
  Change change(String line, int shard) {
    char kind = Subjects.kind(line);
    return switch (kind) {
      case Subjects.ENTRY, Subjects.REFRESHED ->
          change(
              kind == Subjects.ENTRY ? Change.Kind.KEY : Change.Kind.REFRESH,
              Names.cacheOf(line),
              Names.keyOf(line),
              shard);
      case Subjects.CACHE -> change(Change.Kind.CACHE, Names.cacheOf(line), null, shard);
      case Subjects.TAG -> change(Change.Kind.TAG, null, Names.unescape(line.substring(2)), shard);
      default ->
          line.startsWith("!")
              ? change(Change.Kind.RESET, null, null, shard)
              : change(Change.Kind.OTHER, null, line, shard);
    };
  }

  private Change change(
      Change.Kind kind, @Nullable String cache, @Nullable String name, int shard) {
    return new Change(time, node, kind, cache, name, List.of(shard));
  }
}
