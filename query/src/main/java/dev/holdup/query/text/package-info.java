/** The report and the drill-down, for a terminal. */
@NullMarked
package dev.holdup.query.text;

import org.jspecify.annotations.NullMarked;
