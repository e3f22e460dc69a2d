/** Packs events into batches and sends them to Kafka. */
@NullMarked
package dev.holdup.producer.publish;

import org.jspecify.annotations.NullMarked;
