/** Who waited, for what, and who is to blame. */
@NullMarked
package dev.holdup.topology.waits;

import org.jspecify.annotations.NullMarked;
