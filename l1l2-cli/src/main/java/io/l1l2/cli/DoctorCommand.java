package io.l1l2.cli;

import static io.l1l2.cli.Output.column;

import io.l1l2.operations.Finding;
import io.l1l2.operations.Operations;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
    name = "doctor",
    description = "Checks each master's version, rights, eviction, persistence and latency.")
final class DoctorCommand extends Subcommand {
  @Override
  int run(Operations operations, Output output) {
    List<Finding> findings = operations.doctor();
    output.report(
        findings,
        () ->
            output.table(
                findings,
                List.of(
                    column("SERVER", Finding::server),
                    column("CHECK", Finding::check),
                    column("STATUS", Finding::status),
                    column("DETAIL", Finding::detail))));
    return Exit.okIf(findings.stream().noneMatch(found -> found.status() == Finding.Status.FAIL));
  }
}
