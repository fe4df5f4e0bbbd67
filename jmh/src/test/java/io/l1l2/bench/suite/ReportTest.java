package io.l1l2.bench.suite;

import static io.l1l2.bench.contender.Contender.JETCACHE;
import static io.l1l2.bench.contender.Contender.L1L2;
import static io.l1l2.bench.contender.Contender.REDISSON;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.l1l2.bench.contender.Role;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openjdk.jmh.annotations.Benchmark;

class ReportTest {
  private final Case reads =
      new Case("Reads <1 KB", ReportTest.class).run("get", L1L2, JETCACHE, REDISSON);
  private final Group group = Group.of("reads", "Reads", List.of(), reads);

  @Test
  void judgesTimeAgainstTheFastestPeer() {
    reads.expect(Target.timesBestPeer(4), Target.timesBestPeer(10));

    assertThat(tables(100, 2_000, 500))
        .contains("| l1l2 | 100 ± 1 ns/op | 5 ± 0.071x |", "| 2,000 ± 20 ns/op | 0.25x |")
        .contains("| at least 4x the best peer | 5 ± 0.071x | met |")
        .contains("| at least 10x the best peer | 5 ± 0.071x | **missed** |");
  }

  @Test
  void judgesThroughputAgainstTheHighestPeer() {
    reads.threads(64).expect(Target.timesBestPeer(2));

    assertThat(tables(1_000, 200, 800)).contains("| 1.25 ± 0.018x | **missed** |");
  }

  @Test
  void saysWhenTheErrorCouldChangeAVerdict() {
    reads.expect(Target.atMost(1.15, Metric.TIME, Role.PEER, "theirs"));

    assertThat(tables(114, 100, 300)).contains("| met, within the error |");
    assertThat(tables(130, 100, 300)).contains("| 1.3 ± 0.018x | **missed** |");
  }

  @Test
  void aFailedPeerIsNoWin() {
    reads.expect(Target.timesBestPeer(2));
    Outcome outcome = outcome(100, 2_000, 50);
    outcome.figures().put(reads.entrants.get(2), Map.of());

    assertThat(Tables.figures(group, List.of(outcome))).contains("| failed |");
    assertThat(Tables.targets(List.of(outcome))).contains("| not measured |");
    assertThat(outcome.hasFailure()).isTrue();
  }

  @Test
  void replacesOnlyTheGroupThatRan(@TempDir Path directory) throws Exception {
    Path file = directory.resolve("page.md");
    String other = "<!-- bench:other -->\nkept\n<!-- /bench:other -->\n";
    Files.writeString(file, "Intro\n<!-- bench:reads -->\nstale\n<!-- /bench:reads -->\n" + other);

    List<Outcome> outcomes = List.of(outcome(100, 200, 300));
    new Page(file).write(group, outcomes, Tables.summary(outcomes), "the command");

    assertThat(Files.readString(file))
        .startsWith("Intro\n<!-- bench:reads -->\n| Case |")
        .contains("100 ± 1 ns/op", ": 200 ± ", "the command", "img/bench-reads.svg")
        .doesNotContain("stale", "met")
        .endsWith("<!-- /bench:reads -->\n" + other);
    var chart =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(directory.resolve("img/bench-reads.svg").toFile());
    assertThat(chart.getDocumentElement().getTextContent()).contains("Reads <1 KB", "300");
  }

  @Test
  void everyEntrantNamesABenchmarkMethod() {
    assertThat(Group.discover()).containsKey("hit");
    for (Group each : Group.discover().values()) {
      for (Case subject : each.cases()) {
        assertThat(subject.benchmark.getMethods())
            .filteredOn(method -> method.isAnnotationPresent(Benchmark.class))
            .extracting(method -> method.getName())
            .containsAll(subject.entrants.stream().map(Entrant::method).toList());
      }
    }
  }

  @Test
  void refusesAnUnknownGroup() {
    assertThatThrownBy(() -> Arguments.parse(List.of("hit", "hits")))
        .hasMessage("'hits' is neither an option nor a group.");
  }

  private String tables(double... means) {
    List<Outcome> outcomes = List.of(outcome(means));
    return Tables.figures(group, outcomes) + Tables.targets(outcomes);
  }

  private Outcome outcome(double... means) {
    var outcome = new Outcome(reads, new LinkedHashMap<>());
    for (int i = 0; i < means.length; i++) {
      var figure = new Figure(means[i], means[i] / 100);
      outcome.figures().put(reads.entrants.get(i), Map.of(reads.headline().heading(), figure));
    }
    return outcome;
  }
}
