package dev.holdup.producer.openj9;

import static dev.holdup.avro.SpanKind.GC_CYCLE;
import static dev.holdup.avro.SpanKind.GC_PAUSE;
import static dev.holdup.avro.SpanKind.GC_PHASE;

import dev.holdup.avro.SpanKind;

/**
 * The collector's spans. Their tracepoints, all in {@code j9mm}, are plain events, so only this
 * table pairs them. Of several numbers, the later ones are those of older VMs or other policies.
 */
enum GcSpan {
  ALLOCATION_FAILURE("Allocation failure", Shape.TRIGGER, "133", "134"),
  SYSTEM_GC("SystemGC", Shape.TRIGGER, "131 50", "51"),
  CONCURRENT_COLLECTION("Concurrent collection", Shape.TRIGGER, "132 74", "75"),
  ALLOCATION_FAILURE_CYCLE("Allocation failure cycle", Shape.PHASE, "469", "470"),
  LOCAL_GC("LocalGC", Shape.BLOCKING_COLLECTION, "64", "560 65"),
  GLOBAL_GC("GlobalGC", Shape.BLOCKING_COLLECTION, "474 383 52", "475 384 91 53"),
  PARTIAL_GC("PGC", Shape.BLOCKING_COLLECTION, "345", "346"),
  SYNCHRONOUS_GC("SynchGC", Shape.BLOCKING_COLLECTION, "285", "286"),
  GLOBAL_MARK("Global Mark Phase", Shape.CONCURRENT_CYCLE, "463", "464"),
  GLOBAL_MARK_INCREMENT("GMP increment", Shape.INCREMENT, "347", "348"),
  MARK("Mark", Shape.PHASE, "54", "55"),
  SWEEP("Sweep", Shape.PHASE, "56", "57 740"),
  COMPACT("Compact", Shape.PHASE, "136 58", "137 59"),
  CLASS_UNLOADING("Class unloading", Shape.PHASE, "60", "94 61"),
  COPY_FORWARD("CopyForward", Shape.PHASE, "465", "466"),
  CARD_CLEANING("Final card cleaning", Shape.PHASE, "72", "73"),
  REMEMBERED_SET_SCAN("Remembered set scan", Shape.PHASE, "78", "79"),
  COMPLETE_TRACING("Complete tracing", Shape.PHASE, "85", "86");

  enum Shape {
    /** Encloses the collections that it causes. */
    TRIGGER(GC_PHASE),
    BLOCKING_COLLECTION(GC_PAUSE),
    CONCURRENT_CYCLE(GC_CYCLE),
    /** One pause of a concurrent cycle. */
    INCREMENT(GC_PAUSE),
    PHASE(GC_PHASE);

    final SpanKind kind;

    Shape(SpanKind kind) {
      this.kind = kind;
    }
  }

  final String label;
  final Shape shape;
  final String begins;
  final String ends;

  GcSpan(String label, Shape shape, String begins, String ends) {
    this.label = label;
    this.shape = shape;
    this.begins = begins;
    this.ends = ends;
  }

  String collector() {
    return shape == Shape.INCREMENT ? GLOBAL_MARK.label : label;
  }

  /** A VM has one of each at a time, and its two tracepoints may be on different threads. */
  long key() {
    return ordinal() + 1L;
  }
}
