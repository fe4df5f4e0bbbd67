/** The caches that are compared, behind one interface, and the data that they hold. */
@NullMarked
package io.l1l2.bench.contender;

import org.jspecify.annotations.NullMarked;
