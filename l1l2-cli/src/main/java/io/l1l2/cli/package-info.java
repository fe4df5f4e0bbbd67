/** Reads a command, calls {@link io.l1l2.operations.Operations} and prints the answer. */
@NullMarked
package io.l1l2.cli;

import org.jspecify.annotations.NullMarked;
