/** The layout of the state store, and how windows are written to it and read from it. */
@NullMarked
package dev.holdup.topology.store;

import org.jspecify.annotations.NullMarked;
