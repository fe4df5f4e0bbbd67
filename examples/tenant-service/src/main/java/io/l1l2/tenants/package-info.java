/** Feature flags and tenant config over PostgreSQL. */
@NullMarked
package io.l1l2.tenants;

import org.jspecify.annotations.NullMarked;
