package dev.holdup.it.traces;

import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import jdk.jfr.Recording;

/** Writes two recordings of itself into a folder. They share the middle third of its parks. */
final class RecordedJvm {
  static final int PARKS = 30;

  static final class Ticket {}

  public static void main(String[] args) throws Exception {
    try (Recording early = new Recording();
        Recording late = new Recording()) {
      start(early);
      parkAThird();
      start(late);
      parkAThird();
      early.stop();
      parkAThird();
      late.stop();
      early.dump(Path.of(args[0], "early.jfr"));
      late.dump(Path.of(args[0], "late.jfr"));
    }
  }

  private static void start(Recording recording) {
    recording.enable("jdk.ThreadPark").withThreshold(Duration.ZERO).withStackTrace();
    recording.enable("jdk.JVMInformation").with("period", "beginChunk");
    recording.start();
  }

  private static void parkAThird() {
    for (int i = 0; i < PARKS / 3; i++) {
      LockSupport.parkNanos(new Ticket(), 1_000_000);
    }
  }
}
