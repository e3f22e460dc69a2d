/** What watching costs a JVM, and how soon it alerts. */
@NullMarked
package dev.holdup.benchmarks.watch;

import org.jspecify.annotations.NullMarked;
