/** Event Tracing for Windows: binary logs, their XML and CSV exports, and provider manifests. */
@NullMarked
package dev.holdup.producer.etw;

import org.jspecify.annotations.NullMarked;
