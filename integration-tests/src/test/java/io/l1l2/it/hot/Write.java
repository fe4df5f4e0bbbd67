package io.l1l2.it.hot;

import io.l1l2.cache.CacheDefinition;
import io.l1l2.cache.Target;
import io.l1l2.cache.TieredCaches;
import java.util.List;

/** The ways to invalidate the key "k" of a cache whose keys are tagged with its name. */
enum Write {
  KEY,
  CLEAR,
  TAG;

  static CacheDefinition<String, String> tagged(
      CacheDefinition<String, String> definition, String name) {
    return definition.tags(key -> List.of(name));
  }

  /** Tells whether Redis acknowledged it. */
  boolean invalidate(TieredCaches caches, String cache) {
    Target target =
        switch (this) {
          case KEY -> new Target.Key(cache, "k");
          case CLEAR -> new Target.Cache(cache);
          case TAG -> new Target.Tag(cache);
        };
    return caches.invalidate(List.of(target)).isAcknowledged();
  }
}
