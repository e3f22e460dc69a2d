/** How long queries take while events keep arriving. */
@NullMarked
package dev.holdup.benchmarks.query;

import org.jspecify.annotations.NullMarked;
