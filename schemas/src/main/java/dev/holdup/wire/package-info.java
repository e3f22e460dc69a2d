/** The codecs for trace batches and span batches. They read and write plain Avro binary. */
@NullMarked
package dev.holdup.wire;

import org.jspecify.annotations.NullMarked;
