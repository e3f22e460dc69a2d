/** Linux ftrace text, and Android's atrace and systrace. */
@NullMarked
package dev.holdup.producer.ftrace;

import org.jspecify.annotations.NullMarked;
