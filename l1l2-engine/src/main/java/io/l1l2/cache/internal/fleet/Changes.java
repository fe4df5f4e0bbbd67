package io.l1l2.cache.internal.fleet;

import io.l1l2.cache.internal.l2.InvalidationRequest;
import io.l1l2.cache.internal.names.Subjects;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a node is asked to confirm: a write's receipt, and the subjects that it changed. The text
 * has a line for each. A write with many subjects counts as a change to everything.
 */
record Changes(String receipt, Set<String> subjects) {
  private static final int MOST_SUBJECTS = 64;

  static Changes of(String receipt, List<InvalidationRequest> requests) {
    Set<String> subjects =
        requests.stream()
            .map(InvalidationRequest::subject)
            .distinct()
            .limit(MOST_SUBJECTS + 1)
            .collect(Collectors.toSet());
    return new Changes(
        receipt, subjects.size() > MOST_SUBJECTS ? Set.of(Subjects.SHARD) : subjects);
  }

  static Changes parse(String text) {
    List<String> lines = List.of(text.split("\n", -1));
    return new Changes(lines.get(0), Set.copyOf(lines.subList(1, lines.size())));
  }

  String text() {
    return Stream.concat(Stream.of(receipt), subjects.stream()).collect(Collectors.joining("\n"));
  }

  boolean include(String subject) {
    return subjects.contains(subject) || subjects.contains(Subjects.SHARD);
  }
}
