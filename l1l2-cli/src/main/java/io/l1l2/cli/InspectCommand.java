package io.l1l2.cli;

import static io.l1l2.cli.Output.column;
import static java.util.stream.Collectors.joining;

import io.l1l2.operations.Inspection;
import io.l1l2.operations.Inspection.Entry;
import io.l1l2.operations.Inspection.Input;
import io.l1l2.operations.Inspection.OnNode;
import io.l1l2.operations.Inspection.State;
import io.l1l2.operations.Inspection.Value;
import io.l1l2.operations.Operations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "inspect",
    description = "Shows what Redis and each node hold for a key. It loads and changes nothing.")
final class InspectCommand extends Subcommand {
  @Parameters(index = "0", paramLabel = "CACHE")
  private String cache = "";

  @Parameters(index = "1", paramLabel = "KEY", description = "The key's text.")
  private String key = "";

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "How long to wait for the nodes. Default: 2s.")
  private Duration timeout = Duration.ofSeconds(2);

  /** A line of the table: a value in Redis, or a node. */
  private record Row(
      String where,
      Object state,
      @Nullable String version,
      @Nullable Duration age,
      @Nullable Duration expiresIn,
      List<@Nullable String> notes) {}

  @Override
  int run(Operations operations, Output output) {
    Inspection found = operations.inspect(cache, key, timeout);
    output.report(found, () -> print(found, output));
    return Exit.okIf(found.nodes().stream().noneMatch(node -> node.state() == State.SILENT));
  }

  private static void print(Inspection found, Output output) {
    List<Row> rows = new ArrayList<>();
    found.redis().values().forEach(value -> rows.add(row(value)));
    if (rows.isEmpty()) {
      rows.add(new Row("(Redis)", State.EMPTY, null, null, null, List.of()));
    }
    found.nodes().forEach(node -> rows.add(row(node)));
    output.table(
        rows,
        List.of(
            column("WHERE", Row::where),
            column("STATE", Row::state),
            column("VERSION", Row::version),
            column("AGE", Row::age),
            column("EXPIRES IN", Row::expiresIn),
            column("NOTES", InspectCommand::notes)));
    for (Inspection.Claim claim : found.redis().claims()) {
      output.line("Redis has a " + claim.kind() + " for " + Durations.format(claim.expiresIn()));
    }
    if (found.redis().foreignData()) {
      output.line("Redis has data for this key that no node wrote. Nodes take it for a miss.");
    }
  }

  private static Row row(Value value) {
    List<@Nullable String> notes = new ArrayList<>();
    notes.add("schema " + value.schema());
    notes.add(value.absent() ? "absent" : value.bytes() + " bytes");
    notes.add(value.provisional() ? "provisional" : null);
    notes.add(inputs(value.inputs()));
    return new Row(
        "(Redis)", value.standing(), value.version(), value.age(), value.expiresIn(), notes);
  }

  private static Row row(OnNode node) {
    List<@Nullable String> notes = new ArrayList<>();
    notes.add(node.loading() ? "loading" : null);
    Entry entry = node.entry();
    if (entry == null) {
      return new Row(node.node().name(), node.state(), null, null, null, notes);
    }
    notes.add(entry.sameAsRedis() ? null : "differs from Redis");
    notes.add(entry.absent() ? "absent" : null);
    notes.add(inputs(entry.inputs()));
    return new Row(
        node.node().name(), node.state(), entry.version(), entry.age(), entry.expiresIn(), notes);
  }

  private static @Nullable String inputs(List<Input> inputs) {
    return inputs.isEmpty()
        ? null
        : inputs.stream()
            .map(it -> it.cache() + " " + it.key() + " at " + Objects.toString(it.version(), "-"))
            .collect(joining(", ", "from ", ""));
  }

  private static @Nullable String notes(Row row) {
    String notes = row.notes().stream().filter(Objects::nonNull).collect(joining("; "));
    return notes.isEmpty() ? null : notes;
  }
}
