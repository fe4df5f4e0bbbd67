/** Repeats a node's writes, as invalidations, in another Redis or namespace. */
@NullMarked
package io.l1l2.cache.internal.mirror;

import org.jspecify.annotations.NullMarked;
