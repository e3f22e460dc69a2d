/** Turns traces into batches on the input topics. */
@NullMarked
package dev.holdup.producer;

import org.jspecify.annotations.NullMarked;
