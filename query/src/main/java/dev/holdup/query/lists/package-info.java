/** Ranked lists over all sources: the sources themselves, their alerts, open spans and quality. */
@NullMarked
package dev.holdup.query.lists;

import org.jspecify.annotations.NullMarked;
