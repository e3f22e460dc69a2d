/** The sources of one partition: their lanes, duplicates, ends and expiry. */
@NullMarked
package dev.holdup.topology.source;

import org.jspecify.annotations.NullMarked;
