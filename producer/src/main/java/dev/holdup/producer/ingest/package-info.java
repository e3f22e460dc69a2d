/** From files, folders, archives and pipes to published sources. */
@NullMarked
package dev.holdup.producer.ingest;

import org.jspecify.annotations.NullMarked;
