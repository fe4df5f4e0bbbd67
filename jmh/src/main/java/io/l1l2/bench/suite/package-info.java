/** Runs groups of benchmarks, and writes their tables and charts. */
@NullMarked
package io.l1l2.bench.suite;

import org.jspecify.annotations.NullMarked;
