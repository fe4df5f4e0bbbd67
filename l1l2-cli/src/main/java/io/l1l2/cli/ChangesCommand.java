package io.l1l2.cli;

import static io.l1l2.cli.Output.column;

import io.l1l2.operations.Change;
import io.l1l2.operations.Changes;
import io.l1l2.operations.Operations;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "changes", description = "Lists recent changes, with their time and node.")
final class ChangesCommand extends Subcommand {
  private static final long POLL_MILLIS = 250;
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSX").withZone(ZoneOffset.UTC);

  @Parameters(
      index = "0",
      arity = "0..1",
      paramLabel = "CACHE",
      description = "Leave out the changes of other caches, and of tags.")
  private @Nullable String cache;

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "KEY",
      description = "Leave out the changes of other keys.")
  private @Nullable String key;

  @Option(names = "--last", paramLabel = "N", description = "How many to list. Default: 20.")
  private int last = 20;

  @Option(
      names = {"-f", "--follow"},
      description = "Go on listing new changes, until interrupted.")
  private boolean follow;

  @Override
  int run(Operations operations, Output output) {
    Changes latest = operations.changes(cache, key, null, last);
    print(latest.changes(), output, true);
    String cursor = latest.cursor();
    boolean failing = false;
    while (follow && output.isOpen() && pause()) {
      try {
        Changes next = operations.changes(cache, key, cursor, Operations.MAX_CHANGES);
        if (next.missed()) {
          output.warn("Some changes are left out here: Redis has trimmed or lost them.");
        }
        print(next.changes(), output, false);
        cursor = next.cursor();
        failing = false;
      } catch (IllegalStateException e) {
        if (!failing && !Thread.currentThread().isInterrupted()) {
          output.warn(e.getMessage() + ". Still trying.");
        }
        failing = true;
      }
    }
    Thread.interrupted(); // The interrupt has done its work, and closing must be able to wait.
    return Exit.OK;
  }

  private static void print(List<Change> changes, Output output, boolean headed) {
    output.reportEach(
        changes,
        () ->
            output.table(
                changes,
                List.of(
                    column(
                        headed ? "TIME" : null,
                        26,
                        change -> change.time() == null ? null : TIME.format(change.time())),
                    column(headed ? "NODE" : null, 32, Change::node),
                    column(headed ? "CHANGE" : null, 9, Change::kind),
                    column(headed ? "CACHE" : null, 20, Change::cache),
                    column(headed ? "KEY OR TAG" : null, 0, Change::name))));
  }

  private static boolean pause() {
    try {
      Thread.sleep(POLL_MILLIS);
      return true;
    } catch (InterruptedException e) {
      return false;
    }
  }
}
