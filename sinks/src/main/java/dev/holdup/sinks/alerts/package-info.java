/** Reads the alerts topic, groups incidents by cause, and delivers them until they are accepted. */
@NullMarked
package dev.holdup.sinks.alerts;

import org.jspecify.annotations.NullMarked;
