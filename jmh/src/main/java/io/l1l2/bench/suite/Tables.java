package io.l1l2.bench.suite;

import io.l1l2.bench.contender.Role;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The Markdown of a group: its figures, and for the command's output its targets. */
final class Tables {
  private Tables() {}

  static String figures(Group group, List<Outcome> outcomes) {
    List<String> headings = new ArrayList<>(List.of("Case", "Contender", "Result", "To best peer"));
    group.columns().forEach(metric -> headings.add(metric.heading()));
    var table = new StringBuilder(line(headings));
    table.append("|---|---|").append("--:|".repeat(headings.size() - 2)).append('\n');
    for (Outcome outcome : outcomes) {
      String label = outcome.subject().label;
      for (Entrant entrant : outcome.figures().keySet()) {
        List<String> cells = new ArrayList<>(List.of(label, entrant.label()));
        cells.add(result(outcome, entrant));
        cells.add(
            ratio(outcome, entrant)
                .map(
                    r ->
                        (entrant.role() == Role.OURS ? r.toString() : Figure.format(r.mean()))
                            + "x")
                .orElse(""));
        for (Metric metric : group.columns()) {
          cells.add(outcome.figure(entrant, metric).map(f -> Figure.format(f.mean())).orElse(""));
        }
        table.append(line(cells));
        label = "";
      }
    }
    return table.toString();
  }

  static String result(Outcome outcome, Entrant entrant) {
    Metric metric = outcome.subject().headline();
    return outcome.figure(entrant, metric).map(f -> f + " " + metric.heading()).orElse("failed");
  }

  private static Optional<Figure> ratio(Outcome outcome, Entrant entrant) {
    Metric metric = outcome.subject().headline();
    return outcome
        .best(Role.PEER, metric)
        .flatMap(peer -> outcome.figure(entrant, metric).map(f -> f.advantageOver(peer, metric)));
  }

  static String targets(List<Outcome> outcomes) {
    var rows = new StringBuilder();
    for (Outcome outcome : outcomes) {
      for (Target target : outcome.subject().targets) {
        Optional<Target.Verdict> verdict = target.judge(outcome);
        rows.append(
            line(
                List.of(
                    outcome.subject().label,
                    target.text,
                    verdict.map(Target.Verdict::measured).orElse(""),
                    verdict.map(Object::toString).orElse("not measured"))));
      }
    }
    return rows.isEmpty() ? "" : "\n| Case | Target | Measured | |\n|---|---|--:|---|\n" + rows;
  }

  private static String line(List<String> cells) {
    return "| " + String.join(" | ", cells) + " |\n";
  }
}
