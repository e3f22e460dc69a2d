/** An API with which an application publishes spans and markers of its own. */
@NullMarked
package dev.holdup.producer.tracer;

import org.jspecify.annotations.NullMarked;
