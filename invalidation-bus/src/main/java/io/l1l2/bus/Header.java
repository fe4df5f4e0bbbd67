package io.l1l2.bus;

/**
 * The first line of a log record. A shard's head is a copy of the last one.
 *
 * @param generation the shard's generation from this record on
 * @param previousMark the mark of the record before, which chains the records of one history
 */
record Header(Position position, String generation, String previousMark) {

  /** Reads a header, or throws {@link IllegalArgumentException}. */
  static Header parse(String text) {
    int previousAt = text.length() - Position.TOKEN;
    int generationAt = previousAt - 1 - Position.TOKEN;
    if (generationAt < 1
        || text.charAt(generationAt - 1) != ' '
        || text.charAt(previousAt - 1) != ' ') {
      throw new IllegalArgumentException("Not a record's header");
    }
    return new Header(
        Position.parse(text.substring(0, generationAt - 1)),
        text.substring(generationAt, previousAt - 1),
        text.substring(previousAt));
  }

  /** Whether this record came right after that position, in the same history. */
  boolean follows(Position previous) {
    return position.seq() == previous.seq() + 1
        && previous.text().endsWith(previousMark)
        && position.isInLogOf(previous);
  }
}
