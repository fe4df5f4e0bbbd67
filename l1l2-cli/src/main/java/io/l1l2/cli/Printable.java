package io.l1l2.cli;

/**
 * Makes text safe for a terminal. What would move the cursor, reorder the line or be invisible is
 * written as bash's {@code $'…'} reads it, so that a printed key can be given back as an argument.
 */
final class Printable {
  private Printable() {}

  static String of(String text) {
    var safe = new StringBuilder(text.length());
    text.codePoints()
        .forEach(
            c -> {
              if (c == '\\') {
                safe.append("\\\\");
              } else if (isPlain(c)) {
                safe.appendCodePoint(c);
              } else {
                safe.append((c > 0xFFFF ? "\\U%08X" : "\\u%04X").formatted(c));
              }
            });
    return safe.toString();
  }

  /** The same for a table's cell, whose padding would hide a space at either end. */
  static String cell(String text) {
    return text.isEmpty() ? "''" : of(text).replaceAll("^ | $", "\\\\u0020");
  }

  private static boolean isPlain(int c) {
    return switch (Character.getType(c)) {
      case Character.CONTROL,
          Character.FORMAT,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR,
          Character.PRIVATE_USE,
          Character.SURROGATE,
          Character.UNASSIGNED ->
          false;
      case Character.SPACE_SEPARATOR -> c == ' ';
      default -> true;
    };
  }
}
