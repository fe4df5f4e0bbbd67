/** Values and keys to bytes. */
@NullMarked
package io.l1l2.serialization;

import org.jspecify.annotations.NullMarked;
