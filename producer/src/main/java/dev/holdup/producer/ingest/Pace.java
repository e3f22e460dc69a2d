package dev.holdup.producer.ingest;

/** When an input's events happen, relative to its ingest. */
enum Pace {
  /** A finished recording. */
  RECORDED,
  /** A finished file that has just turned up in a followed place. */
  FRESH,
  /** Still being written. */
  ENDLESS
}
