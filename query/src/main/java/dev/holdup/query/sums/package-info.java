/** Sums a table over sources and time, grouped by any of its dimensions. */
@NullMarked
package dev.holdup.query.sums;

import org.jspecify.annotations.NullMarked;
