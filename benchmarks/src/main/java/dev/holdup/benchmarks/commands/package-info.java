/** How long Holdup's commands take, beside the JDK's own tool. */
@NullMarked
package dev.holdup.benchmarks.commands;

import org.jspecify.annotations.NullMarked;
