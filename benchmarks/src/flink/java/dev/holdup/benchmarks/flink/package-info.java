/** The same job on Flink, as a peer in the throughput benchmark. */
@NullMarked
package dev.holdup.benchmarks.flink;

import org.jspecify.annotations.NullMarked;
