/** What every reader shares: its input, its output, and the sorting of unordered files. */
@NullMarked
package dev.holdup.producer.read;

import org.jspecify.annotations.NullMarked;
