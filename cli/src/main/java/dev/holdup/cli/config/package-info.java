/** The configuration file and HOLDUP_* variables, checked at start. */
@NullMarked
package dev.holdup.cli.config;

import org.jspecify.annotations.NullMarked;
