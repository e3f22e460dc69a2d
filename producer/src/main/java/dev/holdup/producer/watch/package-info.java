/** Watches a running JVM through JMX: its flight recorder, and its threads. */
@NullMarked
package dev.holdup.producer.watch;

import org.jspecify.annotations.NullMarked;
