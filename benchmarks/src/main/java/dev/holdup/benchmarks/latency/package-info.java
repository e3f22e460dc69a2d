/** The time from an event to its alert, under load. */
@NullMarked
package dev.holdup.benchmarks.latency;

import org.jspecify.annotations.NullMarked;
