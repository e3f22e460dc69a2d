/** What Prometheus scrapes. */
@NullMarked
package dev.holdup.query.metrics;

import org.jspecify.annotations.NullMarked;
