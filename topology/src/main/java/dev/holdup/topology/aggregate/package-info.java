/** Mergeable aggregates: tables of series over a stretch of time. */
@NullMarked
package dev.holdup.topology.aggregate;

import org.jspecify.annotations.NullMarked;
