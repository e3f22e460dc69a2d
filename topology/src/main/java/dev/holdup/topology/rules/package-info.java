/** Rules, their thresholds, and the incidents that they open. */
@NullMarked
package dev.holdup.topology.rules;

import org.jspecify.annotations.NullMarked;
