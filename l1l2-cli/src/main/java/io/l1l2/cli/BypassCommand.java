package io.l1l2.cli;

import static io.l1l2.cli.Output.column;

import io.l1l2.operations.Operations;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "bypass",
    description = "Has every node read a cache from its source. Lists the bypassed caches.")
final class BypassCommand extends Subcommand {
  @Parameters(arity = "0..1", paramLabel = "CACHE", description = "Without one, it only lists.")
  private @Nullable String cache;

  @Option(names = "--for", paramLabel = "TIME", description = "How long, such as 15m.")
  private @Nullable Duration time;

  @Option(names = "--off", description = "Switch back now.")
  private boolean off;

  @Override
  int run(Operations operations, Output output) {
    if ((time != null ? 1 : 0) + (off ? 1 : 0) != (cache != null ? 1 : 0)) {
      throw new IllegalArgumentException("Give a cache with either --for or --off, or nothing");
    } else if (cache != null && time != null) {
      warnIfUnknown(cache, operations, output);
      operations.bypass(cache, time);
    } else if (cache != null) {
      operations.resume(cache);
    }
    Map<String, Duration> left = operations.bypasses();
    output.report(left, () -> print(left, output));
    return Exit.OK;
  }

  private static void print(Map<String, Duration> left, Output output) {
    if (left.isEmpty()) {
      output.line("No cache is bypassed.");
    } else {
      output.table(
          List.copyOf(left.entrySet()),
          List.of(column("BYPASSED", Map.Entry::getKey), column("FOR", Map.Entry::getValue)));
    }
  }
}
