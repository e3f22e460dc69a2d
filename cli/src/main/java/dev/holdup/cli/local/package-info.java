/** The embedded broker and registry, and the pipeline that runs on them. */
@NullMarked
package dev.holdup.cli.local;

import org.jspecify.annotations.NullMarked;
