/** Writes that go to Redis first and to the source later. Start at {@link WriteBehindCache}. */
@NullMarked
package io.l1l2.writebehind;

import org.jspecify.annotations.NullMarked;
