package io.l1l2.bench.suite;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * A Markdown page with a marked section for each group, and the charts in {@code img} beside it.
 */
record Page(Path file) {
  /** Replaces the group's section and chart. A group that the page lacks is added at the end. */
  void write(Group group, List<Outcome> outcomes, String conditions) throws IOException {
    String chart = "img/bench-" + group.name() + ".svg";
    Files.createDirectories(file.resolveSibling("img"));
    Files.writeString(file.resolveSibling(chart), Chart.of(group, outcomes));

    String begin = "<!-- bench:" + group.name() + " -->\n";
    String end = "<!-- /bench:" + group.name() + " -->\n";
    String page = Files.exists(file) ? Files.readString(file) : "# Benchmarks\n";
    if (!page.contains(begin)) {
      page += "\n## " + group.title() + "\n\n" + begin + end;
    }
    int from = page.indexOf(begin) + begin.length();
    int to = page.indexOf(end, from);
    if (to < 0) {
      throw new IllegalStateException(file + " lacks the line " + end.strip());
    }
    String section =
        "![%s](%s)\n\n%s\n<sub>%s</sub>\n"
            .formatted(group.title(), chart, Tables.figures(group, outcomes), conditions);
    Files.writeString(file, page.substring(0, from) + section + page.substring(to));
  }
}
