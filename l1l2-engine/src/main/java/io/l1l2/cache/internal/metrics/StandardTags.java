package io.l1l2.cache.internal.metrics;

import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;

/**
 * Picks the tags of Micrometer's standard {@code cache.*} meters, whose names other caches use too.
 * Some Prometheus registries export only those meters of a name that have the first one's tag keys.
 */
record StandardTags(String cache, Tags others) {
  private static final String SAMPLE = "cache.puts";

  /**
   * Returns {@code cache} alone, as Micrometer's own binders have it, plus any keys that the
   * registry's caches already have.
   *
   * @param own one of the cache's other meters, which shows the tags that the registry adds to all
   */
  static StandardTags of(StandardMeters registered, String namespace, String cache, Meter.Id own) {
    boolean taken =
        registered.of(cache).stream().anyMatch(meter -> meter.getId().getName().equals(SAMPLE));
    Tags tags = Tags.empty();
    Meter earlier = registered.any(SAMPLE);
    for (Tag tag : earlier == null ? Tags.empty() : earlier.getId().getTagsAsIterable()) {
      String key = tag.getKey();
      if (key.equals("namespace")) {
        tags = tags.and(key, namespace);
      } else if (own.getTag(key) == null) {
        tags = tags.and(key, key.equals("name") ? cache : "l1l2");
      }
    }
    return new StandardTags(taken ? namespace + ":" + cache : cache, tags);
  }
}
