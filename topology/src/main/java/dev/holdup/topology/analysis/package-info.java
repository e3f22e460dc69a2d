/** Pairing, and the analysis of GC, compiler and allocation events. */
@NullMarked
package dev.holdup.topology.analysis;

import org.jspecify.annotations.NullMarked;
