package io.l1l2.bus;

import java.util.ArrayList;
import java.util.List;

/** One record of a change log, which is also the text of its hint. Its author is left out. */
record Change(Header header, List<String> subjects) {
  private static final char RETIREMENT = '!';
  private static final String AUTHOR = "\nr::";

  /** Reads a record, or throws {@link IllegalArgumentException}. */
  static Change parse(String record) {
    int headerEnd = record.indexOf('\n');
    int authorAt = record.indexOf(AUTHOR, headerEnd + 1);
    String subjects = authorAt < 0 ? record : record.substring(0, authorAt);
    if (headerEnd < 0 || headerEnd == subjects.length() - 1) {
      throw new IllegalArgumentException("Not a log record");
    }
    return new Change(
        Header.parse(record.substring(0, headerEnd)), split(subjects, headerEnd, '\n'));
  }

  /** Reads the records that follow each NUL in a script's reply. */
  static List<Change> parseAll(String reply) {
    List<Change> changes = new ArrayList<>();
    for (String record : split(reply, reply.indexOf('\0'), '\0')) {
      changes.add(parse(record));
    }
    return changes;
  }

  Position position() {
    return header.position();
  }

  /** Whether this change replaced the shard's generation. */
  boolean isRetirement() {
    return subjects.get(0).indexOf(RETIREMENT) == 0;
  }

  private static List<String> split(String text, int firstSeparator, char separator) {
    List<String> parts = new ArrayList<>(2);
    for (int at = firstSeparator; at >= 0; ) {
      int next = text.indexOf(separator, at + 1);
      parts.add(text.substring(at + 1, next < 0 ? text.length() : next));
      at = next;
    }
    return parts;
  }
}
