/** The benchmarks. Each class lists the cases that the suite runs in its {@code GROUPS} field. */
@NullMarked
package io.l1l2.bench;

import org.jspecify.annotations.NullMarked;
