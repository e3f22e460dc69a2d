/** The Kafka Streams job. Only this package of the module knows Kafka. */
@NullMarked
package dev.holdup.topology.job;

import org.jspecify.annotations.NullMarked;
