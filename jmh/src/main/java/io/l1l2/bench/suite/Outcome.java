package io.l1l2.bench.suite;

import io.l1l2.bench.contender.Role;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The figures of a case, by entrant and by the metric's heading. A failed entrant has none. */
record Outcome(Case subject, Map<Entrant, Map<String, Figure>> figures) {
  Optional<Figure> figure(Entrant entrant, Metric metric) {
    return Optional.ofNullable(figures.getOrDefault(entrant, Map.of()).get(metric.heading()));
  }

  /** Empty unless every entrant with the role has a figure: the missing one may be the best. */
  Optional<Figure> best(Role role, Metric metric) {
    List<Optional<Figure>> all =
        subject.entrants.stream()
            .filter(entrant -> entrant.role() == role)
            .map(entrant -> figure(entrant, metric))
            .toList();
    Comparator<Figure> byMean = Comparator.comparingDouble(Figure::mean);
    return all.contains(Optional.<Figure>empty())
        ? Optional.empty()
        : all.stream()
            .flatMap(Optional::stream)
            .max(metric.higherIsBetter() ? byMean : byMean.reversed());
  }

  /** How many times better l1l2 is than the best entrant with the role. */
  Optional<Figure> advantage(Role rival, Metric metric) {
    return best(Role.OURS, metric)
        .flatMap(ours -> best(rival, metric).map(theirs -> ours.advantageOver(theirs, metric)));
  }

  boolean hasFailure() {
    return figures.containsValue(Map.of());
  }
}
