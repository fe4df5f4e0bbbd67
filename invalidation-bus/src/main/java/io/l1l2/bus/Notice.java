package io.l1l2.bus;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One line of the roster or of the switches, as {@code roster.lua} writes it.
 *
 * @param ageMillis how long before the reply it was written
 * @param leftMillis how long after the reply it expires
 */
public record Notice(String name, String text, long ageMillis, long leftMillis) {
  private static final Pattern LINE =
      Pattern.compile("(\\d{1,15}) (\\d{1,15}) ([^ ]+) (.+)", Pattern.DOTALL);

  /** The lines that have not expired by this time of the server. Anything else is skipped. */
  public static List<Notice> allIn(byte[] lines, long serverMillis) {
    List<Notice> notices = new ArrayList<>();
    for (String line : new String(lines, UTF_8).split("\n", -1)) {
      Matcher parts = LINE.matcher(line);
      if (parts.matches()) {
        long age = Math.max(0, serverMillis - Long.parseLong(parts.group(1)));
        long left = Long.parseLong(parts.group(2)) - age;
        if (left > 0) {
          notices.add(new Notice(parts.group(3), parts.group(4), age, left));
        }
      }
    }
    return notices;
  }
}
