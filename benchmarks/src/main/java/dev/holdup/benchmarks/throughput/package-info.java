/** The topology's throughput, broker to committed output, beside its peers on the same events. */
@NullMarked
package dev.holdup.benchmarks.throughput;

import org.jspecify.annotations.NullMarked;
