/** What the consumers of the derived topics share. */
@NullMarked
package dev.holdup.sinks;

import org.jspecify.annotations.NullMarked;
