/** The event model: what readers produce and the analysis consumes. */
@NullMarked
package dev.holdup.event;

import org.jspecify.annotations.NullMarked;
