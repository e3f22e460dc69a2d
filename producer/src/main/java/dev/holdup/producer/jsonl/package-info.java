/** JSON Lines: the way in for any tracer that has no reader of its own. */
@NullMarked
package dev.holdup.producer.jsonl;

import org.jspecify.annotations.NullMarked;
