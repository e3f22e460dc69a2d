/** Topic names, connection settings, Confluent's wire format and the registry client. */
@NullMarked
package dev.holdup.kafka;

import org.jspecify.annotations.NullMarked;
