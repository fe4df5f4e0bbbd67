package io.l1l2.bench.suite;

import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.runner.options.CommandLineOptionException;
import org.openjdk.jmh.runner.options.CommandLineOptions;

/**
 * The command line of {@code scripts/bench}.
 *
 * @param modifiers the words that change what is measured, for the note under each table
 */
record Arguments(
    List<Group> groups,
    boolean quick,
    boolean docs,
    @Nullable Pattern only,
    CommandLineOptions jmh,
    List<String> modifiers) {

  private static final String USAGE =
      """
      Usage: scripts/bench [--quick] [--docs] [--only=REGEX] [GROUP...] [-- JMH_OPTION...]
             scripts/bench -- BENCHMARK_REGEX [JMH_OPTION...]

        --quick       fewer cases and iterations
        --docs        also replaces these groups in docs/benchmarks.md and docs/img
        --only=REGEX  runs only where it is found in "case: contender"

      The second form is plain JMH, with a Redis. Groups:
      """;

  static String usage() {
    var usage = new StringBuilder(USAGE);
    for (Group group : Group.discover().values()) {
      String note = group.byDefault() ? "" : " (only when named)";
      usage.append("  %-13s %s%s\n".formatted(group.name(), group.title(), note));
    }
    return usage.toString();
  }

  /** Throws {@link IllegalArgumentException}, naming the argument, for a bad one. */
  static Arguments parse(List<String> words) throws CommandLineOptionException {
    int split = words.contains("--") ? words.indexOf("--") : words.size();
    SortedMap<String, Group> known = Group.discover();
    List<Group> groups = new ArrayList<>();
    boolean quick = false;
    boolean docs = false;
    Pattern only = null;
    for (String word : words.subList(0, split)) {
      if (word.equals("--quick")) {
        quick = true;
      } else if (word.equals("--docs")) {
        docs = true;
      } else if (word.startsWith("--only=")) {
        only = Pattern.compile(word.substring("--only=".length()), Pattern.CASE_INSENSITIVE);
      } else if (known.containsKey(word)) {
        groups.add(known.get(word));
      } else {
        throw new IllegalArgumentException("'" + word + "' is neither an option nor a group.");
      }
    }
    var jmh = new CommandLineOptions(words.stream().skip(split + 1L).toArray(String[]::new));
    if (!jmh.getIncludes().isEmpty() && split > 0) {
      throw new IllegalArgumentException("With a benchmark regex, nothing may come before --.");
    }
    if (docs && only != null) {
      throw new IllegalArgumentException("--docs replaces whole groups, so it excludes --only.");
    }
    if (groups.isEmpty()) {
      known.values().stream().filter(Group::byDefault).forEach(groups::add);
    }
    List<String> modifiers =
        words.stream().filter(word -> !known.containsKey(word) && !word.equals("--docs")).toList();
    return new Arguments(groups.stream().distinct().toList(), quick, docs, only, jmh, modifiers);
  }

  /** The entrants of a case that are to run. */
  List<Entrant> entrants(Case subject) {
    return subject.entrants.stream()
        .filter(each -> subject.inQuickMode || !quick)
        .filter(each -> only == null || only.matcher(subject.label + ": " + each.label()).find())
        .toList();
  }
}
