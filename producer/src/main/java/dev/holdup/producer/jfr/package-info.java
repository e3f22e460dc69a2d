/** Reads JDK Flight Recorder data, from files and from running JVMs. */
@NullMarked
package dev.holdup.producer.jfr;

import org.jspecify.annotations.NullMarked;
