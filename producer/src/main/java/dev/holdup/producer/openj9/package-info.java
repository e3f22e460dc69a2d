/**
 * Eclipse OpenJ9 and IBM Java tracepoints: binary traces, their three text forms, and catalogues.
 */
@NullMarked
package dev.holdup.producer.openj9;

import org.jspecify.annotations.NullMarked;
