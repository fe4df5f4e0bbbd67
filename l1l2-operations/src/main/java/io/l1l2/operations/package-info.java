/**
 * Looks at a namespace and steers it during an incident. Start at {@link
 * io.l1l2.operations.Operations}.
 *
 * <p>The records here are reports, which suit a JSON mapper. Only the library makes them, and later
 * versions may add components.
 */
@NullMarked
package io.l1l2.operations;

import org.jspecify.annotations.NullMarked;
