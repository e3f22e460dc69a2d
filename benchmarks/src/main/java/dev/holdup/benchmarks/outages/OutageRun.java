package dev.holdup.benchmarks.outages;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdup.benchmarks.common.Child;
import dev.holdup.benchmarks.common.Jdk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;

/**
 * One outage of one shop, which is either watched or recorded. It is never both: a JVM merges the
 * settings of its recordings, so the file would have events that a plain one lacks.
 */
record OutageRun(Lab lab, Outage outage, Jdk jdk) {
  private static final long HEALTHY_MILLIS = 4000;
  private static final long MINUTE_MILLIS = 60_000;
  private static final long POLL_MILLIS = 250;
  private static final double LIMIT_SECONDS = 10;
  private static final int DUMPS = 3;

  Score watched() throws IOException, InterruptedException {
    String run = run("watch");
    try (Shop shop = openShop("watch")) {
      Child watcher = lab.views().watch(shop.program().pid(), run);
      try (watcher) {
        long faultNanoTime = befall(shop);
        OptionalLong foundNanoTime = OptionalLong.empty();
        while (System.nanoTime() - faultNanoTime < TimeUnit.MILLISECONDS.toNanos(millis())) {
          Thread.sleep(POLL_MILLIS);
          if (foundNanoTime.isEmpty()
              && !blamed(Views.diagnoses(lab.views().report(run))).isEmpty()) {
            foundNanoTime = OptionalLong.of(System.nanoTime());
          }
        }
        LongSummaryStatistics heldUp = shop.traffic().heldUpSince(faultNanoTime);
        long beganNanoTime =
            outage.isSudden() && heldUp.getCount() > 0 ? heldUp.getMin() : faultNanoTime;
        OptionalDouble seconds =
            foundNanoTime.stream().mapToDouble(found -> (found - beganNanoTime) / 1e9).findAny();
        boolean inTime =
            seconds.isPresent() && (!outage.isSudden() || seconds.getAsDouble() <= LIMIT_SECONDS);
        return score("watch", heldUp.getCount(), seconds, inTime);
      }
    }
  }

  Score recorded() throws IOException, InterruptedException {
    String run = run("file");
    Path recording = lab.folder().resolve(run + ".jfr");
    // The agent records within seconds what the JDK records once a minute.
    boolean needsMinute = !lab.virtual() && outage.needsMinuteOfRecording();
    long millis = needsMinute ? Math.max(millis(), MINUTE_MILLIS) : millis();
    long heldUp;
    try (Shop shop = openShop("file")) {
      shop.program().startRecording();
      long faultNanoTime = befall(shop);
      for (int dump = 1; dump <= DUMPS; dump++) {
        Thread.sleep(millis / (DUMPS + 1));
        if (lab.keeps()) {
          shop.program().dumpThreads(lab.folder().resolve(run + "." + dump + ".jstack.txt"));
        }
      }
      Thread.sleep(millis / (DUMPS + 1));
      heldUp = shop.traffic().heldUpSince(faultNanoTime).getCount();
      if (outage == Outage.STARVED_CPU) {
        // Beside 16 busy carriers, writing the file would take minutes of that quota.
        shop.limitCpu(1);
      }
      shop.program().stopRecording(recording);
    }
    lab.views().ingest(recording, run);
    return score("file", heldUp, OptionalDouble.empty(), true);
  }

  /**
   * Dumps cannot show where memory is allocated, so of a leak they need only tell that it is GC.
   */
  Score dumped() throws IOException, InterruptedException {
    String run = run("dumps");
    long heldUp;
    try (Shop shop = openShop("dumps")) {
      long faultNanoTime = befall(shop);
      lab.ingestDumps(shop.program(), run, millis() / (DUMPS + 1));
      heldUp = shop.traffic().heldUpSince(faultNanoTime).getCount();
    }
    if (!outage.activity.equals("gc")) {
      return score("dumps", heldUp, OptionalDouble.empty(), true);
    }
    List<JsonNode> diagnoses = lab.conclude(run);
    boolean passed =
        diagnoses.size() == 1 && diagnoses.get(0).path("activity").asText().equals("gc");
    return new Score(
        outage.toString(), jdk, "dumps", heldUp, diagnoses, "-", OptionalDouble.empty(), passed);
  }

  private Shop openShop(String view) throws IOException {
    return new Shop(lab, jdk, view, outage == Outage.STARVED_CPU);
  }

  private long befall(Shop shop) throws IOException, InterruptedException {
    Thread.sleep(HEALTHY_MILLIS);
    long nanoTime = System.nanoTime();
    outage.fault.befall(shop);
    return nanoTime;
  }

  private long millis() {
    return TimeUnit.SECONDS.toMillis(Long.getLong("seconds", 16)) * (outage.isSudden() ? 1 : 2);
  }

  private String run(String view) {
    return outage + "-" + jdk.version() + "-" + view;
  }

  private String blamed(List<JsonNode> diagnoses) throws IOException {
    for (JsonNode diagnosis : diagnoses) {
      String frame = Score.blamed(outage, diagnosis);
      if (!frame.isEmpty()) {
        return frame;
      }
    }
    return "";
  }

  private Score score(String view, long heldUp, OptionalDouble seconds, boolean inTime)
      throws IOException {
    List<JsonNode> diagnoses = lab.conclude(run(view));
    String frame = blamed(diagnoses);
    String pageFault = FirstScreen.fault(lab, run(view), frame);
    return new Score(
        outage.toString(),
        jdk,
        view,
        heldUp,
        diagnoses,
        frame.isEmpty() ? "not " + outage.guiltyLines() : (frame + " " + pageFault).strip(),
        seconds,
        inTime && diagnoses.size() == 1 && !frame.isEmpty() && pageFault.isEmpty());
  }
}
