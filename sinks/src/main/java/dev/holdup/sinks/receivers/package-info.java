/** One class for each service that can be told about incidents, and their settings. */
@NullMarked
package dev.holdup.sinks.receivers;

import org.jspecify.annotations.NullMarked;
