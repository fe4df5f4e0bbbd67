package io.l1l2.operations;

import io.l1l2.cache.internal.names.Subjects;
import io.l1l2.cache.internal.node.FleetAccess;
import io.l1l2.serialization.internal.KeyText;
import java.util.function.UnaryOperator;

/** Between the names that people use and the subjects that Redis has. */
final class Names {
  private Names() {}

  static String subjectOf(String cache, String key) {
    return Subjects.entry(Subjects.name("cache name", cache), key);
  }

  static String cacheOf(String subject) {
    return orAsItStands(FleetAccess::nameOf, Subjects.cacheOf(subject));
  }

  static String keyOf(String subject) {
    return unescape(subject.substring(subject.indexOf(':', 2) + 1));
  }

  static String unescape(String text) {
    return orAsItStands(KeyText::unescape, text);
  }

  /** Text that no node can have written is shown as it stands. */
  private static String orAsItStands(UnaryOperator<String> unescape, String text) {
    try {
      return unescape.apply(text);
    } catch (IllegalArgumentException foreign) {
      return text;
    }
  }
}
