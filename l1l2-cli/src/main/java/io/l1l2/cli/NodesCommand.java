package io.l1l2.cli;

import static io.l1l2.cli.Output.column;

import io.l1l2.operations.Member;
import io.l1l2.operations.Operations;
import java.util.List;
import picocli.CommandLine.Command;

@Command(name = "nodes", description = "Lists the nodes, and how far each is behind.")
final class NodesCommand extends Subcommand {
  @Override
  int run(Operations operations, Output output) {
    List<Member> nodes = operations.nodes();
    output.report(
        nodes,
        () ->
            output.table(
                nodes,
                List.of(
                    column("NODE", Member::name),
                    column("ID", Member::id),
                    column("VERSION", Member::version),
                    column("LAST CONTACT", Member::sinceContact),
                    column("BEHIND", Member::changesBehind),
                    column("LOCAL TTL", Member::localTtl),
                    column("STATE", node -> node.overdue() ? "overdue" : "ok"))));
    return Exit.okIf(nodes.stream().noneMatch(Member::overdue));
  }
}
