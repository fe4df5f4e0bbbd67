package io.l1l2.cli;

import java.io.PrintWriter;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Prints the libraries' warnings as single, safe lines. */
final class Logs {
  private Logs() {}

  static void sendTo(PrintWriter err) {
    LogManager.getLogManager().reset();
    Logger root = Logger.getLogger("");
    root.setLevel(Level.WARNING);
    root.addHandler(
        new Handler() {
          @Override
          public void publish(LogRecord record) {
            // Redisson's failures also reach the call that they fail, which names their cause.
            if (String.valueOf(record.getLoggerName()).startsWith("io.l1l2")) {
              Throwable cause = record.getThrown();
              Output.say(err, record.getMessage() + (cause == null ? "" : " (" + cause + ")"));
            }
          }

          @Override
          public void flush() {}

          @Override
          public void close() {}
        });
  }
}
