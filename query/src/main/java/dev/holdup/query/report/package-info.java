/** The report: everything about each source, as one document. */
@NullMarked
package dev.holdup.query.report;

import org.jspecify.annotations.NullMarked;
