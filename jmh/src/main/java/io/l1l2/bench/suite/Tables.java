package io.l1l2.bench.suite;

import io.l1l2.bench.contender.Role;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The Markdown of a group: all its figures, its targets, and the summary that the manual has. */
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

  /** One row for each case: l1l2 beside the best peer, and those that are no peers. */
  static String summary(List<Outcome> outcomes) {
    var table =
        new StringBuilder(
            "| Case | l1l2 | Best peer | To best peer | Others |\n|---|--:|---|--:|---|\n");
    for (Outcome outcome : outcomes) {
      Metric metric = outcome.subject().headline();
      Optional<Figure> best = outcome.best(Role.PEER, metric);
      table.append(
          line(
              List.of(
                  outcome.subject().label,
                  listed(
                      outcome,
                      entrant -> entrant.role() == Role.OURS,
                      entrant -> result(outcome, entrant)),
                  listed(
                      outcome,
                      entrant ->
                          entrant.role() == Role.PEER
                              && outcome.figure(entrant, metric).equals(best),
                      entrant -> named(outcome, entrant)),
                  outcome.advantage(Role.PEER, metric).map(ratio -> ratio + "x").orElse(""),
                  listed(
                      outcome,
                      entrant -> entrant.role() != Role.OURS && entrant.role() != Role.PEER,
                      entrant -> named(outcome, entrant)))));
    }
    return table.toString();
  }

  private static String listed(
      Outcome outcome, Predicate<Entrant> which, Function<Entrant, String> text) {
    return outcome.figures().keySet().stream()
        .filter(which)
        .map(text)
        .collect(Collectors.joining("; "));
  }

  private static String named(Outcome outcome, Entrant entrant) {
    return entrant.label()
        + ": "
        + outcome
            .figure(entrant, outcome.subject().headline())
            .map(Figure::toString)
            .orElse("failed");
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
