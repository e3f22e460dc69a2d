package dev.holdup.it.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdup.it.Pipeline;
import dev.holdup.it.Program;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The agent's jar in real JVMs. The programs mostly wait, so they run side by side. */
class AgentTest {
  private static final Path JAR = Program.ROOT.resolve("agent/target/holdup-agent.jar");
  private static final Path THIS_JDK = Path.of(System.getProperty("java.home"));
  private static final String AGENT = "-javaagent:" + JAR;
  private static final List<String> LOADED_LATER =
      List.of("-Djdk.attach.allowAttachSelf", "-XX:+EnableDynamicAgentLoading");
  private static final List<String> TWO_CARRIERS =
      List.of(AGENT, "-Djdk.virtualThreadScheduler.parallelism=2");
  private static final List<String> WITH_OPEN_TELEMETRY =
      List.of(
          "-javaagent:"
              + Program.ROOT.resolve("integration-tests/target/opentelemetry-javaagent.jar"),
          "-Dotel.traces.exporter=none",
          "-Dotel.metrics.exporter=none",
          "-Dotel.logs.exporter=none",
          AGENT);

  /** Between the lengths of the program's short and long waits. */
  private static final String RAISED_THRESHOLDS =
      Stream.of(
              "jdk.ThreadPark",
              "jdk.JavaMonitorEnter",
              "+holdup.Unpark",
              "+holdup.ThreadPark",
              "+holdup.VirtualThreadPark",
              "+holdup.VirtualThreadMonitorEnter")
          .map(event -> "," + event + "#threshold=200ms")
          .collect(Collectors.joining());

  private static final Map<String, Program> RECORDED = new HashMap<>();

  @TempDir static Path folder;

  private final Pipeline pipeline = Pipeline.shared();

  @BeforeAll
  static void startPrograms() throws IOException {
    record("holders", THIS_JDK, HoldersJvm.class, "platform", "");
    record("executors", THIS_JDK, ExecutorsJvm.class, JAR.toString(), "", LOADED_LATER);
    record("short waits", THIS_JDK, ShortWaitsJvm.class, "platform", RAISED_THRESHOLDS);
    record(
        "short parks",
        THIS_JDK,
        ShortWaitsJvm.class,
        "platform",
        ",jdk.ThreadPark#threshold=200ms,+holdup.ThreadPark#threshold=1ms");
    record("overflow", THIS_JDK, MishapsJvm.class, "overflow", "");
    record("barging", THIS_JDK, MishapsJvm.class, "barging", ",+holdup.Unpark#threshold=1s");
    for (Path jdk : Program.jdk25().stream().toList()) {
      record(
          "holders beside OpenTelemetry",
          jdk,
          HoldersJvm.class,
          "platform",
          "",
          WITH_OPEN_TELEMETRY);
      record("virtual holders", jdk, HoldersJvm.class, "virtual", "");
      record("hang", jdk, MishapsJvm.class, "hang", "");
      record("busy carrier", jdk, MishapsJvm.class, "busy carrier", "");
      record("pinned in initialisers", jdk, CarriersJvm.class, "initialisers", "", TWO_CARRIERS);
      record("monitors", jdk, MonitorsJvm.class, JAR.toString(), "", LOADED_LATER);
      record("short virtual waits", jdk, ShortWaitsJvm.class, "virtual", RAISED_THRESHOLDS);
    }
    for (Path jdk : Program.jdk21().stream().toList()) {
      record("virtual holders on 21", jdk, HoldersJvm.class, "virtual", "");
      record("pinned for a while", jdk, CarriersJvm.class, "monitor", "", TWO_CARRIERS);
      record("pinned at a lock", jdk, CarriersJvm.class, "lock", "", TWO_CARRIERS);
      record(
          "pinned on 21",
          jdk,
          MishapsJvm.class,
          "pinned",
          "",
          List.of(AGENT, "-Djdk.virtualThreadScheduler.parallelism=4"));
    }
  }

  @AfterAll
  static void endPrograms() {
    RECORDED.values().forEach(Program::close);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "holders",
        "holders beside OpenTelemetry",
        "virtual holders",
        "virtual holders on 21"
      })
  void aRecordingShowsTheHoldersOfLocksAndConnections(String name) {
    JsonNode report = reportOf(name);

    namesTheHolders(report, RECORDED.get(name));
    assertThat(report.findValuesAsText("agent's hook for CPU throttling")).containsExactly("on");
    assertThat(nanosHeldBy(lock(report, "tryToBook"), "exporter"))
        .as("of a wait that timed out")
        .isGreaterThan(0.9e9);
    assertThat(lock(report, "book").path("owners").findValuesAsText("thread"))
        .doesNotContain("impatient");
  }

  @Test
  void watchingAJvmThatHasTheAgentShowsThemToo() throws IOException {
    ProcessBuilder command =
        java(THIS_JDK, List.of("-javaagent:" + JAR), HoldersJvm.class, "platform");
    try (Program jvm = new Program(command).awaitOutput("ready");
        Program watch = pipeline.holdup("watch", jvm.process().pid()).awaitOutput("Ctrl-C")) {
      String id = watch.err().replaceFirst("(?s).* as source (\\w+).*", "$1");
      await()
          .atMost(Program.PATIENCE)
          .until(
              () ->
                  pipeline
                      .api()
                      .get("/api/v1/report?source=" + id)
                      .body()
                      .contains("hook for wakers"));
      jvm.process().outputWriter(UTF_8).append('\n').flush();
      jvm.awaitOutput("over");

      await()
          .atMost(Duration.ofSeconds(40))
          .pollInterval(Duration.ofMillis(250))
          .untilAsserted(() -> namesTheHolders(pipeline.report(id), jvm));
    }
  }

  @Test
  void virtualThreadsThatHangForEverAreDiagnosed() {
    assertThat(diagnoses(reportOf("hang")))
        .extracting(
            diagnosis -> diagnosis.path("activity").asText(),
            AgentTest::guiltyMethod,
            diagnosis -> diagnosis.path("threads").asInt(),
            diagnosis -> diagnosis.path("evidence").asText())
        .containsExactlyInAnyOrder(
            tuple("deadlock", "transfer", 2, "observed"),
            tuple("socket", "refresh", 20, "observed"));
  }

  @Test
  void virtualThreadsOnMonitorsAreDiagnosedEvenIfTheyHungBeforeTheAgentCame() {
    JsonNode report = reportOf("monitors");

    assertThat(diagnoses(report))
        .extracting(
            diagnosis -> diagnosis.path("activity").asText(),
            AgentTest::guiltyMethod,
            diagnosis -> diagnosis.path("threads").asInt(),
            diagnosis -> diagnosis.path("evidence").asText())
        .containsExactlyInAnyOrder(
            tuple("deadlock", "transfer", 2, "observed"),
            tuple("socket", "reload", MonitorsJvm.WAITERS, "observed"));
    JsonNode lock = lock(report, "price");
    assertThat(lock.path("lockClass").asText()).isEqualTo(MonitorsJvm.Prices.class.getName());
    assertThat(lock.path("waits").asInt()).isGreaterThanOrEqualTo(MonitorsJvm.WAITERS);
    assertThat(nanosHeldBy(lock, "reloader"))
        .isGreaterThan(0.99 * printed(RECORDED.get("monitors"), "reloader"));
  }

  @Test
  void aPinnedHolderIsBlamedOnJdk21() {
    assertThat(diagnoses(reportOf("pinned on 21")))
        .extracting(diagnosis -> diagnosis.path("activity").asText(), AgentTest::guiltyMethod)
        .containsExactly(tuple("socket", "read"));
  }

  @Test
  void callsThatPinAllCarriersAreOneOutage() {
    JsonNode diagnosis =
        assertThat(diagnoses(reportOf("pinned in initialisers"))).singleElement().actual();

    assertThat(guiltyMethod(diagnosis)).isEqualTo("fetch");
    assertThat(diagnosis.path("threads").asInt()).as("with the bystanders").isEqualTo(7);
    assertThat(diagnosis.path("summary").asText())
        .contains("for an answer from another service")
        .containsPattern("no carrier thread is free, and 3\\d threads are queued for one");
  }

  @Test
  void waitsThatEndAfterCarriersWerePinnedBelongToThatOutage() {
    assertThat(diagnoses(reportOf("pinned for a while")))
        .extracting(diagnosis -> diagnosis.path("activity").asText(), AgentTest::guiltyMethod)
        .containsExactly(tuple("sleep", "export"));
  }

  @Test
  void carriersThatAllWaitForALockAreDeadlockedOnJdk21() {
    JsonNode diagnosis =
        assertThat(diagnoses(reportOf("pinned at a lock"))).singleElement().actual();

    assertThat(diagnosis.path("activity").asText()).isEqualTo("deadlock");
    assertThat(diagnosis.path("summary").asText())
        .contains("every carrier thread", "CarriersJvm.passThroughInMonitor");
  }

  @Test
  void onlyPoolsWhoseTasksWaitAreFull() {
    JsonNode report = reportOf("executors");

    assertThat(report.path("executors"))
        .filteredOn(pool -> pool.path("name").asText().startsWith("the-"))
        .extracting(
            pool -> pool.path("name").asText(),
            pool -> pool.path("busyWorkers").asInt(),
            pool -> pool.path("workerLimit").asInt(),
            pool -> pool.path("queuedTasks").asInt(),
            pool -> pool.path("fullSeconds").asInt() > 0)
        .containsExactlyInAnyOrder(
            tuple("the-fixed-*", 4, 4, 7, true),
            tuple("the-fork-join-*", 3, 3, 2, true),
            tuple("the-tomcat-*", 5, 5, 1, true),
            tuple("the-timer-*", 1, 1, 2, true),
            tuple("the-pollers-*", 4, 4, 0, false),
            tuple("the-cached-*", 4, Integer.MAX_VALUE, 0, false),
            tuple("the-growing-tomcat-*", 4, 8, 0, false));
    assertThat(report.path("executors"))
        .filteredOn(pool -> pool.path("fullSeconds").asInt() > 0)
        .allSatisfy(
            pool ->
                assertThat(pool.path("queuedNanos").asDouble())
                    .isBetween(2e9, printed(RECORDED.get("executors"), "lifetime")));
    assertThat(diagnoses(report))
        .extracting(
            AgentTest::guiltyMethod,
            diagnosis -> diagnosis.path("summary").asText().replaceFirst(".*; ", ""))
        .containsExactlyInAnyOrder(
            tuple("invoice", "all 4 workers of the-fixed are held up, with 7 tasks queued"),
            tuple("index", "all 3 workers of the-fork-join are held up, with 2 tasks queued"),
            tuple("ship", "all 5 workers of the-tomcat are held up, with 1 task queued"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"short waits", "short parks", "short virtual waits"})
  void lostTimeHasTheWaitsBelowTheThresholdAndNoneTwice(String name) {
    JsonNode report = reportOf(name);
    Program jvm = RECORDED.get(name);

    // The program's clock also counts the time in which a woken thread waits for a CPU.
    assertThat(report.at("/lostTime/locks").asDouble() / printed(jvm, "locks")).isBetween(0.8, 1.1);
    assertThat(report.at("/lostTime/pools").asDouble() / printed(jvm, "pools")).isBetween(0.8, 1.1);
  }

  @Test
  void parksBelowTheJdksThresholdAreRecordedUnlessTheyAreAnIdleWorkers() throws IOException {
    JsonNode report = reportOf("short parks");

    JsonNode lock = lock(report, "atLock");
    assertThat(lock.path("waits").asInt())
        .isBetween(ShortWaitsJvm.TURNS, ShortWaitsJvm.THREADS * ShortWaitsJvm.TURNS);
    assertThat(lock.path("ownerStack").toString()).contains("ShortWaitsJvm.atLock:");
    assertThat(report.findValuesAsText("holdup.ThreadPark threshold")).contains("1 ms");
    assertThat(RecordingFile.readAllEvents(folder.resolve("short parks.jfr")))
        .filteredOn(event -> event.getEventType().getName().equals("holdup.ThreadPark"))
        .filteredOn(event -> event.getThread().getJavaName().equals("worker"))
        .extracting(event -> event.getClass("parkedClass").getName())
        .as("the parks within its tasks, and none between them")
        .containsOnly(ShortWaitsJvm.Pool.class.getName());
  }

  @Test
  void aVirtualThreadThatFindsNoCarrierWakesUpSlowly() {
    assertThat(reportOf("busy carrier").path("alerts"))
        .filteredOn(alert -> alert.path("rule").asText().equals("slow_wakeup"))
        .anySatisfy(alert -> assertThat(alert.path("threads").toString()).contains("sleeper"));
  }

  @Test
  void holdsBelowTheThresholdAreNotBlamedOnTheNextHolder() {
    JsonNode lock = lock(reportOf("barging"), "passThrough");

    assertThat(lock.path("waitNanos").asDouble()).isGreaterThan(2e9);
    assertThat(lock.path("owners").findValuesAsText("thread")).contains("first");
    assertThat(nanosHeldBy(lock, "first")).isLessThan(1e9);
  }

  @Test
  void anErrorInAHookTurnsItOffAndSparesTheApplication() {
    JsonNode report = reportOf("overflow");

    assertThat(RECORDED.get("overflow").err()).isEmpty();
    assertThat(report.at("/quality/agentHooksOff").asInt()).isEqualTo(1);
    assertThat(report.path("blindSpots").toString())
        .contains("hook for wakers went off: java.lang.StackOverflowError");
  }

  @ParameterizedTest
  @ValueSource(ints = {17, 21, 25})
  void goingInAndOutAHundredTimesLosesNoWakeUp(int version) throws IOException {
    Optional<Path> home =
        version == 25 ? Program.jdk25() : version == 21 ? Program.jdk21() : Optional.of(THIS_JDK);
    assumeTrue(home.isPresent(), "no JDK " + version + " is installed");
    Path file = folder.resolve("churn-" + version + ".jfr");
    try (Program jvm =
        new Program(java(home.orElseThrow(), LOADED_LATER, ChurningJvm.class, JAR, file))) {
      assertThat(jvm.succeeded().toString()).isEmpty();
    }

    Map<String, Long> wakes = new HashMap<>();
    Set<String> types = new HashSet<>();
    try (RecordingFile events = new RecordingFile(file)) {
      while (events.hasMoreEvents()) {
        var event = events.readEvent();
        types.add(event.getEventType().getName());
        if (event.getEventType().getName().equals("holdup.Unpark")) {
          wakes.merge(event.getClass("parkedClass").getName(), 1L, Long::sum);
        } else if (event.hasField("problem")) {
          assertThat(event.getString("problem")).isEmpty();
        }
      }
    }
    assertThat(types).contains("holdup.Executor", "holdup.WaitSum", "holdup.BlockedTime");
    assertThat(types.contains("holdup.VirtualThreadMonitorEnter")).isEqualTo(version == 25);
    assertThat(wakes)
        .containsEntry(ChurningJvm.In.class.getName(), (long) ChurningJvm.ROUNDS)
        .doesNotContainKey(ChurningJvm.Out.class.getName())
        .containsKey("java.util.concurrent.locks.ReentrantLock$FairSync");
  }

  @Test
  void theCommandPrintsTheJarOfTheDistribution() {
    Program command = Program.run("agent");

    assertThat(Path.of(command.succeeded().out().strip())).hasSameBinaryContentAs(JAR);
  }

  private static void namesTheHolders(JsonNode report, Program jvm) {
    assertThat(diagnoses(report))
        .extracting(
            AgentTest::guiltyMethod,
            diagnosis -> diagnosis.path("activity").asText(),
            diagnosis -> diagnosis.path("evidence").asText())
        .containsExactlyInAnyOrder(
            tuple("export", "sleep", "observed"),
            tuple("audit", "sleep", "observed"),
            tuple("report", "sleep", "observed"));
    assertConvoy(lock(report, "book"), "exporter", "export", jvm);
    assertConvoy(lock(report, "edit"), "auditor", "audit", jvm);
  }

  /** Against the program's own clock, since a busy machine adds to the waits after the release. */
  private static void assertConvoy(JsonNode lock, String holder, String method, Program jvm) {
    double heldNanos = printed(jvm, holder);
    assertThat(lock.path("waits").asInt()).isGreaterThanOrEqualTo(HoldersJvm.WAITERS);
    assertThat(nanosHeldBy(lock, holder)).isGreaterThan(0.99 * heldNanos);
    assertThat(lock.path("ownerStack").toString()).contains("HoldersJvm." + method + ":");
  }

  private static double printed(Program jvm, String name) {
    return Double.parseDouble(jvm.out().replaceFirst("(?s).*" + name + "=(\\d+).*", "$1"));
  }

  /** Without what a busy machine can add. */
  private static List<JsonNode> diagnoses(JsonNode report) {
    return report
        .path("diagnoses")
        .valueStream()
        .filter(diagnosis -> !diagnosis.path("activity").asText().matches("cpu|gc|safepoint"))
        .toList();
  }

  private static String guiltyMethod(JsonNode diagnosis) {
    return diagnosis.at("/frames/0").asText().replaceFirst(".*\\.(.*):\\d+", "$1");
  }

  private static JsonNode lock(JsonNode report, String method) {
    return assertThat(report.path("locks"))
        .filteredOn(lock -> lock.path("site").asText().endsWith("Jvm." + method))
        .singleElement()
        .actual();
  }

  private static double nanosHeldBy(JsonNode lock, String thread) {
    return lock.path("owners")
        .valueStream()
        .filter(owner -> owner.path("thread").asText().equals(thread))
        .mapToDouble(owner -> owner.path("nanos").asDouble())
        .sum();
  }

  private JsonNode reportOf(String name) {
    assumeTrue(RECORDED.containsKey(name), "needs a JDK 25 beside this one, and HOLDUP_TEST_JDK21");
    RECORDED.get(name).succeeded();
    return pipeline.analyze(folder.resolve(name + ".jfr"));
  }

  private static void record(String name, Path jdk, Class<?> main, String scene, String settings)
      throws IOException {
    record(
        name,
        jdk,
        main,
        scene,
        settings,
        List.of(AGENT, "-Djdk.virtualThreadScheduler.parallelism=1"));
  }

  private static void record(
      String name, Path jdk, Class<?> main, String scene, String settings, List<String> moreOptions)
      throws IOException {
    List<String> options = new ArrayList<>(moreOptions);
    options.add(
        "-XX:StartFlightRecording=settings=profile,filename="
            + folder.resolve(name + ".jfr")
            + settings);
    Program program = new Program(java(jdk, options, main, scene));
    program.process().getOutputStream().close();
    RECORDED.put(name, program);
  }

  /** The agent's own classes stay off the class path, where they would hide those of its jar. */
  private static ProcessBuilder java(
      Path jdk, List<String> options, Class<?> main, Object... arguments) {
    ProcessBuilder command = Program.java(main, arguments);
    List<String> words = new ArrayList<>(command.command());
    int classPath = words.indexOf("-cp") + 1;
    words.set(
        classPath,
        Stream.of(words.get(classPath).split(File.pathSeparator))
            .filter(
                entry ->
                    !Path.of(entry).startsWith(JAR.getParent()) && !entry.contains("holdup-agent"))
            .collect(Collectors.joining(File.pathSeparator)));
    words.set(0, jdk.resolve("bin/java").toString());
    words.addAll(1, options);
    return command.command(words);
  }
}
