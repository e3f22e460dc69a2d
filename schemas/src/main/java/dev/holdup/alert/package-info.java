/** Alerts as people read them: the JSON document, and text that is safe on a terminal. */
@NullMarked
package dev.holdup.alert;

import org.jspecify.annotations.NullMarked;
