package io.l1l2.it.writes;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.l1l2.jdbc.OutboxRelay;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;

/** What is logged to standard error until it is closed. */
final class CapturedLog implements AutoCloseable {
  private final PrintStream original = System.err;
  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

  CapturedLog() {
    System.setErr(new PrintStream(bytes, true, UTF_8));
  }

  List<String> relayLines() {
    return bytes
        .toString(UTF_8)
        .lines()
        .filter(line -> line.contains(OutboxRelay.class.getName() + " - "))
        .toList();
  }

  @Override
  public void close() {
    System.setErr(original);
  }
}
