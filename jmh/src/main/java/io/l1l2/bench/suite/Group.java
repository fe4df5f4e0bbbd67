package io.l1l2.bench.suite;

import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.openjdk.jmh.runner.BenchmarkList;
import org.openjdk.jmh.runner.BenchmarkListEntry;
import org.openjdk.jmh.runner.format.OutputFormatFactory;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * Cases that share a name on the command line, a table and a chart. The suite finds groups in the
 * field {@code public static final List<Group> GROUPS} of each benchmark class.
 *
 * @param columns what the table shows besides each case's headline metric
 * @param byDefault whether it runs when no group is named
 */
public record Group(
    String name, String title, List<Metric> columns, List<Case> cases, boolean byDefault) {
  public static final List<Metric> LOCAL_COSTS = List.of(Metric.ALLOCATED);
  public static final List<Metric> REMOTE_COSTS =
      List.of(Metric.ALLOCATED, Metric.REDIS_CPU, Metric.REDIS_COMMANDS);

  public static Group of(String name, String title, List<Metric> columns, Case... cases) {
    return new Group(name, title, columns, List.of(cases), true);
  }

  public Group onlyByName() {
    return new Group(name, title, columns, cases, false);
  }

  /** All groups, by name. */
  static SortedMap<String, Group> discover() {
    SortedMap<String, Group> groups = new TreeMap<>();
    var silent = OutputFormatFactory.createFormatInstance(System.out, VerboseMode.SILENT);
    BenchmarkList.defaultList().getAll(silent, List.of()).stream()
        .map(BenchmarkListEntry::getUserClassQName)
        .distinct()
        .flatMap(benchmark -> declaredBy(benchmark).stream())
        .map(Group.class::cast)
        .forEach(
            group -> {
              if (groups.put(group.name, group) != null) {
                throw new IllegalStateException("Two groups are named " + group.name);
              }
            });
    return groups;
  }

  private static List<?> declaredBy(String benchmark) {
    try {
      return (List<?>) Class.forName(benchmark).getField("GROUPS").get(null);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(benchmark + " needs a public static field GROUPS", e);
    }
  }
}
