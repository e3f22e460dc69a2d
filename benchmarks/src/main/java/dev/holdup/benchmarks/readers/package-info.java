/** How fast each reader is, on one core and without Kafka. */
@NullMarked
package dev.holdup.benchmarks.readers;

import org.jspecify.annotations.NullMarked;
