/** The commands. */
@NullMarked
package dev.holdup.cli;

import org.jspecify.annotations.NullMarked;
