/** What the Tracer API costs the application that calls it. */
@NullMarked
package dev.holdup.benchmarks.tracer;

import org.jspecify.annotations.NullMarked;
