/** How long the dashboard's views take to draw. */
@NullMarked
package dev.holdup.benchmarks.dashboard;

import org.jspecify.annotations.NullMarked;
