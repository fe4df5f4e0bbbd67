package io.l1l2.cli;

import com.github.freva.asciitable.AsciiTable;
import com.github.freva.asciitable.Column;
import com.github.freva.asciitable.ColumnData;
import com.github.freva.asciitable.HorizontalAlign;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.databind.json.JsonMapper;

/** All that the commands print goes through here, and comes out {@link Printable}. */
final class Output {
  private final PrintWriter out;
  private final PrintWriter err;
  private final @Nullable JsonMapper mapper;

  Output(PrintWriter out, PrintWriter err, boolean json) {
    this.out = out;
    this.err = err;
    mapper = json ? JsonMapper.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build() : null;
  }

  /** A column whose cells show null as a dash. */
  static <T> ColumnData<T> column(String header, Function<T, @Nullable Object> cell) {
    return column(header, 0, cell);
  }

  /** The same with a least width, so that tables which follow each other line up. */
  static <T> ColumnData<T> column(
      @Nullable String header, int width, Function<T, @Nullable Object> cell) {
    return new Column()
        .header(header)
        .dataAlign(HorizontalAlign.LEFT)
        .minWidth(width)
        .maxWidth(Integer.MAX_VALUE)
        .with(row -> text(cell.apply(row)));
  }

  /** Prints the report as one line of JSON if that was asked for, and otherwise runs the code. */
  void report(Object report, Runnable forPeople) {
    reportEach(List.of(report), forPeople);
  }

  /** The same with a line of JSON for each item. */
  void reportEach(List<?> items, Runnable forPeople) {
    if (mapper == null) {
      forPeople.run();
      return;
    }
    for (Object item : items) {
      // DEL is the one control character that JSON lets stand.
      out.println(mapper.writeValueAsString(item).replace("\177", "\\u007F"));
    }
  }

  <T> void table(List<T> rows, List<ColumnData<T>> columns) {
    AsciiTable.getTable(AsciiTable.NO_BORDERS, rows, columns)
        .lines()
        .map(String::stripTrailing)
        .forEach(out::println);
  }

  void line(String text) {
    out.println(Printable.of(text));
  }

  void warn(String text) {
    say(err, text);
  }

  /** False once the reader of a pipe has gone. */
  boolean isOpen() {
    return !out.checkError();
  }

  static void say(PrintWriter err, String text) {
    err.println("l1l2: " + Printable.of(text));
  }

  private static String text(@Nullable Object value) {
    if (value instanceof Duration time) {
      return Durations.format(time);
    }
    if (value instanceof Enum<?> constant) {
      return constant.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
    return value == null ? "-" : Printable.cell(value.toString());
  }
}
