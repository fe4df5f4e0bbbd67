package io.l1l2.cli;

import static io.l1l2.cli.Output.column;

import io.l1l2.cache.Invalidation;
import io.l1l2.cache.Target;
import io.l1l2.operations.Member;
import io.l1l2.operations.Operations;
import io.l1l2.operations.Spread;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Each kind of target has its own command, so a missing key can never mean the whole cache. */
@Command(
    name = "invalidate",
    description = "Invalidates keys, tags or a cache on every node.",
    subcommands = {
      InvalidateCommand.Keys.class,
      InvalidateCommand.Tags.class,
      InvalidateCommand.Cache.class
    })
final class InvalidateCommand {

  @Command(name = "key", description = "Invalidates keys of one cache.")
  static final class Keys extends Sending {
    @Parameters(index = "0", paramLabel = "CACHE")
    private String cache = "";

    @Parameters(index = "1..*", arity = "1..*", paramLabel = "KEY", description = "A key's text.")
    private List<String> keys = new ArrayList<>();

    @Override
    int run(Operations operations, Output output) {
      var targets = keys.stream().map(key -> new Target.Key(cache, key)).toList();
      warnIfUnknown(cache, operations, output);
      return send(targets, operations, output);
    }
  }

  @Command(name = "tag", description = "Invalidates every key with a tag, in every cache.")
  static final class Tags extends Sending {
    @Parameters(arity = "1..*", paramLabel = "TAG")
    private List<String> tags = new ArrayList<>();

    @Override
    int run(Operations operations, Output output) {
      return send(tags.stream().map(Target.Tag::new).toList(), operations, output);
    }
  }

  @Command(name = "cache", description = "Invalidates every key of a cache.")
  static final class Cache extends Sending {
    @Parameters(paramLabel = "CACHE")
    private String cache = "";

    @Override
    int run(Operations operations, Output output) {
      warnIfUnknown(cache, operations, output);
      return send(List.of(new Target.Cache(cache)), operations, output);
    }
  }

  abstract static class Sending extends Subcommand {
    private static final Duration DEFAULT_WAIT = Duration.ofSeconds(30);

    @Option(names = "--wait", description = "Wait until it is in force on every node.")
    private boolean waits;

    @Option(
        names = "--timeout",
        paramLabel = "TIME",
        description = "Wait, and for at most this long. Default: 30s.")
    private @Nullable Duration timeout;

    int send(List<? extends Target> targets, Operations operations, Output output) {
      Invalidation write = operations.invalidate(targets);
      if (!waits && timeout == null) {
        requireAcknowledged(write.isAcknowledged());
        output.report(Map.of("acknowledged", true), () -> output.line("Redis has it."));
        return Exit.OK;
      }
      Spread spread = Spread.await(write, timeout == null ? DEFAULT_WAIT : timeout);
      requireAcknowledged(spread.acknowledged());
      output.report(spread, () -> print(spread, output));
      return Exit.okIf(spread.complete());
    }

    private static void requireAcknowledged(boolean acknowledged) {
      if (!acknowledged) {
        throw new IllegalStateException("Redis did not acknowledge it. Run the command again.");
      }
    }

    private static void print(Spread spread, Output output) {
      List<Map.Entry<Member, String>> rows = new ArrayList<>();
      spread.owed().forEach(node -> rows.add(Map.entry(node, "owed")));
      spread.waitedOut().forEach(node -> rows.add(Map.entry(node, "waited out")));
      spread.confirmed().forEach(node -> rows.add(Map.entry(node, "confirmed")));
      output.table(
          rows,
          List.of(
              column("NODE", row -> row.getKey().name()), column("STATE", Map.Entry::getValue)));
      output.line(
          spread.complete()
              ? "It is in force on every node."
              : "Redis has it, but it is not known to be in force on every node.");
    }
  }
}
