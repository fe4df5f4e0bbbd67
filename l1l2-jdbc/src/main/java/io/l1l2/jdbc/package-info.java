/** A transactional outbox for invalidations. Start at {@link io.l1l2.jdbc.Outbox}. */
@NullMarked
package io.l1l2.jdbc;

import org.jspecify.annotations.NullMarked;
