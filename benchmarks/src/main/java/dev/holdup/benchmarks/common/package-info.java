/** What several benchmarks need: Holdup's commands as processes. */
@NullMarked
package dev.holdup.benchmarks.common;

import org.jspecify.annotations.NullMarked;
