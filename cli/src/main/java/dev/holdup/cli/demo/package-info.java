/** The JVM that the demo watches. */
@NullMarked
package dev.holdup.cli.demo;

import org.jspecify.annotations.NullMarked;
