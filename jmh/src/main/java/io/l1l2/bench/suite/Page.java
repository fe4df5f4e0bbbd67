package io.l1l2.bench.suite;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * A Markdown page with a marked section for each group, and the charts in {@code img} beside it.
 */
record Page(Path file) {
  /** Replaces the group's section and chart. */
  void write(Group group, List<Outcome> outcomes, String table, String command) throws IOException {
    String chart = "img/bench-" + group.name() + ".svg";
    Files.createDirectories(file.resolveSibling("img"));
    Files.writeString(file.resolveSibling(chart), Chart.of(group, outcomes));
    replace(
        group.name(),
        group.title(),
        "%s\n<sub>`%s`, [chart](%s)</sub>\n".formatted(table, command, chart));
  }

  /** Replaces the one statement of hardware and versions. */
  void writePlatform(String platform) throws IOException {
    replace("platform", "Platform", platform + "\n");
  }

  /** A section that the page lacks is added at the end. */
  private void replace(String name, String title, String section) throws IOException {
    String begin = "<!-- bench:" + name + " -->\n";
    String end = "<!-- /bench:" + name + " -->\n";
    String page = Files.exists(file) ? Files.readString(file) : "# Benchmarks\n";
    if (!page.contains(begin)) {
      page += "\n## " + title + "\n\n" + begin + end;
    }
    int from = page.indexOf(begin) + begin.length();
    int to = page.indexOf(end, from);
    if (to < 0) {
      throw new IllegalStateException(file + " lacks the line " + end.strip());
    }
    Files.writeString(file, page.substring(0, from) + section + page.substring(to));
  }
}
