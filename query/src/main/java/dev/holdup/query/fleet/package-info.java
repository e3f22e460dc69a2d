/** Puts a question to every partition that can answer it, on whichever instance that is. */
@NullMarked
package dev.holdup.query.fleet;

import org.jspecify.annotations.NullMarked;
