/** Memory and disk of a pipeline that runs for long. */
@NullMarked
package dev.holdup.benchmarks.soak;

import org.jspecify.annotations.NullMarked;
