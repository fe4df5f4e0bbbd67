package io.l1l2.cli;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.TypeConversionException;

/** Durations as people write them. */
final class Durations {
  private static final Pattern TEXT = Pattern.compile("(\\d{1,6})(ms|s|m|h)");
  private static final Map<String, ChronoUnit> UNITS =
      Map.of(
          "ms", ChronoUnit.MILLIS,
          "s", ChronoUnit.SECONDS,
          "m", ChronoUnit.MINUTES,
          "h", ChronoUnit.HOURS);

  private Durations() {}

  static Duration parse(String text) {
    Matcher parts = TEXT.matcher(text);
    if (!parts.matches()) {
      throw new TypeConversionException("'" + text + "' is no time like 500ms, 10s, 15m or 2h");
    }
    return Duration.of(Long.parseLong(parts.group(1)), UNITS.get(parts.group(2)));
  }

  static String format(Duration time) {
    if (time.isNegative()) {
      return "-" + format(time.negated());
    } else if (time.toSeconds() < 1) {
      return time.toMillis() + "ms";
    } else if (time.toMinutes() < 1) {
      return String.format(Locale.ROOT, "%.1fs", time.toMillis() / 1000.0);
    }
    return time.toHours() < 1
        ? time.toMinutes() + "m" + time.toSecondsPart() + "s"
        : time.toHours() + "h" + time.toMinutesPart() + "m";
  }
}
