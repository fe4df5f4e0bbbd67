/** A two-level cache: Caffeine in each process, over Redis. Start at {@link TieredCaches}. */
@NullMarked
package io.l1l2.cache;

import org.jspecify.annotations.NullMarked;
