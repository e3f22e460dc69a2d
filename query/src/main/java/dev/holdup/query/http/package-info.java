/** The web server: its guards, its routes and its files. */
@NullMarked
package dev.holdup.query.http;

import org.jspecify.annotations.NullMarked;
