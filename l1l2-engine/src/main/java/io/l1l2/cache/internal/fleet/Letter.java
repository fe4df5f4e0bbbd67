package io.l1l2.cache.internal.fleet;

import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A message between nodes: {@code <kind> <sender's id> <number>}, a line break, and the body. An
 * answer has the number of its question.
 */
record Letter(Kind kind, String from, long number, String body) {
  private static final Pattern HEAD =
      Pattern.compile("([A-Z_]{1,32}) ([0-9a-f]{16}) (\\d{1,18})\n");

  /** These names are part of the format. */
  enum Kind {
    /** Asks to confirm {@link Changes}. */
    CONFIRM,
    /** Asks for the {@link Holding} of a subject. */
    INSPECT,
    /** Says that the switches have changed. It has no answer. */
    SWITCHED,
    /** Answers that the node is alive, but cannot confirm yet. */
    NOT_YET,
    ANSWER,
    /** What a later version may send. */
    UNKNOWN
  }

  /** Throws {@link IllegalArgumentException} unless it is such a text. */
  static Letter parse(String text) {
    Matcher head = HEAD.matcher(text);
    if (!head.lookingAt()) {
      throw new IllegalArgumentException("Not a message of a node");
    }
    Kind kind =
        Arrays.stream(Kind.values())
            .filter(each -> each.name().equals(head.group(1)))
            .findFirst()
            .orElse(Kind.UNKNOWN);
    return new Letter(
        kind, head.group(2), Long.parseLong(head.group(3)), text.substring(head.end()));
  }

  String text() {
    return kind + " " + from + " " + number + "\n" + body;
  }
}
