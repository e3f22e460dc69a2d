/** Chrome trace event JSON, with V8's collections. */
@NullMarked
package dev.holdup.producer.chrome;

import org.jspecify.annotations.NullMarked;
