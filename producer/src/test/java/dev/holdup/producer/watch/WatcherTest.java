package dev.holdup.producer.watch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdup.avro.Mark;
import dev.holdup.event.TraceEvent.Gap;
import dev.holdup.event.TraceEvent.Wait;
import dev.holdup.event.TraceEvent.WaitSample;
import dev.holdup.producer.jfr.RecordingFeed;
import dev.holdup.producer.read.CollectingSink;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.KeyStore;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import jdk.management.jfr.FlightRecorderMXBean;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WatcherTest {
  private final DecodingTransport published = new DecodingTransport();
  private final List<String> warnings = new CopyOnWriteArrayList<>();

  private Watcher watch(Target target) {
    return Watcher.start(
        target,
        published,
        new WatchOptions("", Map.of(), WatchOptions.DEFAULT_THRESHOLD, warnings::add));
  }

  private static void await(Callable<Boolean> condition) {
    Awaitility.await().atMost(Duration.ofMinutes(1)).until(condition);
  }

  @Test
  void amongBusyThreadsAWaitIsSampledWhileItLastsAndReportedOnceWhenItEnds() throws Exception {
    try (RunningProgram program = RunningProgram.start();
        Watcher watcher = watch(Target.attachWithoutAgent(program.process().pid()))) {
      program.tell("crowd");
      program.tell("hold");
      await(() -> published.eventsOf(WaitSample.class, "waiter").size() >= 3);
      List<WaitSample> samples = published.eventsOf(WaitSample.class, "waiter");
      program.tell("release");
      await(() -> !published.eventsOf(Wait.class, "waiter").isEmpty());
      await(
          () ->
              published.envelopes.stream()
                  .flatMap(envelope -> envelope.notes().stream())
                  .anyMatch(
                      note ->
                          note.getName().equals("jdk.ThreadPark threshold")
                              && note.getText().matches("([2-9]|\\d\\d+) ms")));
      program.close();
      assertThat(watcher.ended().get()).isEqualTo(Watcher.Ending.TARGET_EXITED);

      assertThat(published.eventsOf(Wait.class, "waiter"))
          .singleElement()
          .satisfies(
              wait ->
                  assertThat(samples)
                      .allSatisfy(
                          sample -> {
                            assertThat(sample.thread()).isEqualTo(wait.thread());
                            assertThat(sample.lockClass()).isEqualTo(wait.lockClass());
                            assertThat(sample.timeNanos())
                                .isBetween(
                                    wait.timeNanos() - wait.durationNanos(), wait.timeNanos());
                            assertThat(sample.progress()).isEqualTo(samples.get(0).progress());
                            assertThat(sample.owner().name()).isEqualTo("main");
                            assertThat(sample.ownerStack().frames())
                                .anyMatch(frame -> frame.contains("WatchedProgram.main:"));
                          }));
      assertThat(published.eventsOf(WaitSample.class, "idle|timer-.*")).isEmpty();
      assertThat(published.eventsOf(Wait.class, "(JFR|RMI|JMX) .*")).isEmpty();
      assertThat(published.eventsOf(Gap.class, ".*")).isEmpty();
      assertThat(published.envelopes.get(published.envelopes.size() - 1).mark())
          .isEqualTo(Mark.END);
      assertThat(published.envelopes.toString())
          .contains("WatchedProgram")
          .doesNotContain("secret");
      assertThat(warnings).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 4})
  void aDeadlockAmongMoreBusyThreadsThanARoundExaminesIsSampledAtEveryPace(int cores)
      throws Exception {
    try (RunningProgram program = RunningProgram.start("-XX:ActiveProcessorCount=" + cores);
        Watcher unused = watch(Target.attachWithoutAgent(program.process().pid()))) {
      program.tell("crowd");
      program.tell("crowd");
      await(() -> !published.eventsOf(Wait.class, "timer-.*").isEmpty());
      program.tell("deadlock");
      await(
          () ->
              Stream.of("left", "right")
                  .allMatch(name -> published.eventsOf(WaitSample.class, name).size() >= 2));

      assertThat(published.eventsOf(WaitSample.class, "left"))
          .allMatch(sample -> sample.owner().name().equals("right"));
      assertThat(published.eventsOf(WaitSample.class, "right"))
          .allMatch(sample -> sample.owner().name().equals("left"));
      assertThat(published.eventsOf(WaitSample.class, "(JFR|RMI|JMX) .*")).isEmpty();
    }
  }

  @Test
  void aSpinningThreadsParksAreRecordedAndClosingRemovesTheRecording() throws Exception {
    try (RunningProgram program = RunningProgram.start();
        JmxTarget observer = (JmxTarget) Target.attachWithoutAgent(program.process().pid())) {
      FlightRecorderMXBean recorder = recorderOf(observer);
      try (Watcher unused = watch(Target.attachWithoutAgent(program.process().pid()))) {
        assertThat(recorder.getRecordings()).hasSize(1);
        program.tell("spin");
        await(() -> published.eventsOf(Wait.class, "spinner").size() >= 1000);
      }
      assertThat(recorder.getRecordings()).isEmpty();
    }
  }

  @Test
  void renewingTheLeaseKeepsTheCapsAndLosesNothing() throws Exception {
    CollectingSink sink = new CollectingSink();
    try (RunningProgram program = RunningProgram.start();
        JmxTarget target = (JmxTarget) Target.attachWithoutAgent(program.process().pid());
        TargetRecording recording =
            new TargetRecording(
                target, new RecordingFeed(sink, 1, () -> warnings.add("missed chunks")))) {
      recording.start(Thresholds.withoutAgent(WatchOptions.DEFAULT_THRESHOLD, 0).settings(false));
      program.tell("hold");
      await(
          () -> {
            recording.read();
            return sink.covered.size() >= 2;
          });

      recording.renew();
      recording.endChunk();
      program.tell("release");

      await(
          () -> {
            recording.read();
            return sink.eventsOf(Wait.class).stream()
                .anyMatch(wait -> wait.thread().name().equals("waiter"));
          });
      assertThat(warnings).isEmpty();
      assertThat(recorderOf(target).getRecordings())
          .singleElement()
          .satisfies(
              info -> {
                assertThat(info.getDuration()).isGreaterThan(300);
                assertThat(info.getMaxSize()).isEqualTo(64 << 20);
                assertThat(info.getMaxAge()).isEqualTo(300);
                assertThat(info.getName()).isEqualTo("holdup-watch");
              });
    }
  }

  private static FlightRecorderMXBean recorderOf(JmxTarget target) throws IOException {
    return ManagementFactory.newPlatformMXBeanProxy(
        target.beans(), FlightRecorderMXBean.MXBEAN_NAME, FlightRecorderMXBean.class);
  }

  @Test
  void jmxWorksWithAPasswordAndTlsAndRefusalsAreExplained(@TempDir Path folder) throws Exception {
    Path keys = folder.resolve("keys.p12");
    assertThat(
            new ProcessBuilder(
                    RunningProgram.tool("keytool"),
                    "-genkeypair",
                    "-keyalg",
                    "EC",
                    "-dname",
                    "CN=localhost",
                    "-ext",
                    "san=ip:127.0.0.1",
                    "-keystore",
                    keys.toString(),
                    "-storepass",
                    "changeit")
                .start()
                .waitFor())
        .isZero();
    Path passwords =
        Files.writeString(folder.resolve("passwords"), "admin open-sesame\nviewer look\n");
    Files.setPosixFilePermissions(passwords, PosixFilePermissions.fromString("rw-------"));
    Path roles = Files.writeString(folder.resolve("roles"), "admin readwrite\nviewer readonly\n");
    int port = freePort();
    String address = "127.0.0.1:" + port;
    String jmx = "-Dcom.sun.management.jmxremote.";
    trust(keys);

    try (RunningProgram program =
        RunningProgram.start(
            jmx + "port=" + port,
            jmx + "host=127.0.0.1",
            jmx + "registry.ssl=true",
            jmx + "password.file=" + passwords,
            jmx + "access.file=" + roles,
            "-Djava.rmi.server.hostname=127.0.0.1",
            "-Djavax.net.ssl.keyStore=" + keys,
            "-Djavax.net.ssl.keyStorePassword=changeit")) {
      Target.Login admin = new Target.Login("admin", "open-sesame");
      assertThatThrownBy(() -> Target.connect(address, admin, false))
          .hasMessageContaining("--jmx-registry-tls");
      assertThatThrownBy(() -> Target.connect(address, new Target.Login("admin", "wrong"), true))
          .hasMessageContaining("refused the login");
      assertThatThrownBy(
              () -> watch(Target.connect(address, new Target.Login("viewer", "look"), true)))
          .hasMessageContaining("readwrite");

      try (Watcher watcher = watch(Target.connect(address, admin, true))) {
        program.tell("hold");
        await(() -> !published.eventsOf(WaitSample.class, "waiter").isEmpty());
        program.tell("release");
        await(() -> !published.eventsOf(Wait.class, "waiter").isEmpty());
        program.close();
        assertThat(watcher.ended().get()).isEqualTo(Watcher.Ending.TARGET_EXITED);
      }
    }
  }

  private static void trust(Path keys) throws Exception {
    TrustManagerFactory trust =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(KeyStore.getInstance(keys.toFile(), "changeit".toCharArray()));
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, trust.getTrustManagers(), null);
    SSLContext.setDefault(context);
  }

  static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
