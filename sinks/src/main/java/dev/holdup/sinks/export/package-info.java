/** Writes a source's spans as Chrome trace JSON. */
@NullMarked
package dev.holdup.sinks.export;

import org.jspecify.annotations.NullMarked;
