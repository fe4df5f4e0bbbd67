/** What nodes do together: the roster, waiting for all of them, inspection and switches. */
@NullMarked
package io.l1l2.cache.internal.fleet;

import org.jspecify.annotations.NullMarked;
