package io.l1l2.bench.suite;

import io.l1l2.bench.contender.Role;
import java.util.List;

/** A group as SVG: for each case, bars with error whiskers on a linear scale of its own. */
final class Chart {
  private static final int WIDTH = 760;
  private static final int MARGIN = 16;
  private static final int BARS_AT = 210;
  private static final int LONGEST_BAR = 380;
  private static final int ROW = 22;

  private final StringBuilder body = new StringBuilder();
  private int y = 8;

  private Chart() {}

  static String of(Group group, List<Outcome> outcomes) {
    var chart = new Chart();
    outcomes.forEach(chart::addCase);
    return """
        <svg xmlns="http://www.w3.org/2000/svg" width="%s" height="%s" role="img" \
        font-family="sans-serif" font-size="13" fill="#1f2328">
        <title>%s</title>
        <rect width="100%%" height="100%%" fill="#fff"/>
        %s</svg>
        """
        .formatted(WIDTH, chart.y + ROW / 2, escape(group.title()), chart.body);
  }

  private void addCase(Outcome outcome) {
    Metric metric = outcome.subject().headline();
    String direction = metric.higherIsBetter() ? "longer" : "shorter";
    y += ROW;
    text(
        MARGIN,
        "font-weight='bold'",
        "%s: %s, %s is better".formatted(outcome.subject().label, metric.heading(), direction));
    double greatest =
        outcome.figures().keySet().stream()
            .flatMap(entrant -> outcome.figure(entrant, metric).stream())
            .mapToDouble(figure -> figure.mean() + whisker(figure))
            .max()
            .orElse(1);
    for (Entrant entrant : outcome.figures().keySet()) {
      y += ROW;
      text(BARS_AT - 8, "text-anchor='end'", entrant.label());
      outcome
          .figure(entrant, metric)
          .ifPresentOrElse(
              figure -> addBar(figure, entrant.role(), LONGEST_BAR / greatest),
              () -> text(BARS_AT, "font-style='italic'", "failed"));
    }
    y += ROW / 2;
  }

  private void addBar(Figure figure, Role role, double scale) {
    String colour =
        switch (role) {
          case OURS -> "#0969da";
          case PEER -> "#d4812a";
          case BASELINE, CONTEXT -> "#afb8c1";
        };
    long low = BARS_AT + Math.round(Math.max(0, figure.mean() - whisker(figure)) * scale);
    long high = BARS_AT + Math.round((figure.mean() + whisker(figure)) * scale);
    body.append(
        "<rect x='%s' y='%s' width='%s' height='16' fill='%s'/>\n"
            .formatted(BARS_AT, y - 13, Math.max(1, Math.round(figure.mean() * scale)), colour));
    body.append(
        "<path d='M%s %sv6m0 -3H%sm0 -3v6' stroke='#1f2328' fill='none'/>\n"
            .formatted(low, y - 8, high));
    text(high + 8, "text-anchor='start'", Figure.format(figure.mean()));
  }

  private static double whisker(Figure figure) {
    return Double.isFinite(figure.error()) ? figure.error() : 0;
  }

  private void text(long x, String style, String text) {
    body.append("<text x='%s' y='%s' %s>%s</text>\n".formatted(x, y, style, escape(text)));
  }

  private static String escape(String text) {
    return text.replace("&", "&amp;").replace("<", "&lt;");
  }
}
