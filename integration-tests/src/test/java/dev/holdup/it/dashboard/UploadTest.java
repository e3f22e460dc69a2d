package dev.holdup.it.dashboard;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.options.AriaRole;
import com.microsoft.playwright.options.FilePayload;
import com.sun.net.httpserver.HttpServer;
import dev.holdup.it.Pipeline;
import dev.holdup.it.Program;
import dev.holdup.producer.ingest.IngestOptions;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UploadTest extends BrowserTest {
  private static final Path SAMPLE = Program.ROOT.resolve("cli/src/main/dist/share/sample.jsonl");

  @TempDir Path folder;

  @Test
  void anEmptyHoldupSaysHowToSendDataAndTakesADroppedFile() throws IOException {
    try (Pipeline empty = Pipeline.isolated("")) {
      open(empty.instance().url(), "");
      assertThat(page.locator(".command"))
          .containsText(new String[] {"holdup watch", "holdup ingest"});

      page.evaluate(
          """
          text => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([text], 'dropped.jsonl'));
            document.body.dispatchEvent(new DragEvent('drop', {dataTransfer, bubbles: true}));
          }
          """,
          Files.readString(SAMPLE));

      assertThat(page.locator(".upload")).containsText("from 1 source");
      assertThat(panel("Sources by time lost")).containsText("dropped.jsonl");
      assertThat(panel("Costliest locks").locator(".meter")).hasText("850 ms");

      page.locator("input[type=file]").setInputFiles(SAMPLE);
      assertThat(page.locator(".upload").last()).containsText("Already here");
      page.navigate("about:blank");
    }
  }

  @Test
  void dumpsThatAreChosenTogetherBecomeOneSource() {
    open("");

    page.locator("input[type=file]")
        .setInputFiles(new FilePayload[] {dump(10), dump(20), dump(30)});

    assertThat(page.locator(".upload")).containsText("from 1 source");
    // A list, since the page shows the diagnoses of other sources until it has moved to this one.
    assertThat(panel("Diagnoses").locator(".guilty"))
        .hasText(new Pattern[] {Pattern.compile("depot\\.Stock\\.count:9")});
    named(AriaRole.LINK, "Threads").click();
    assertThat(panel("Thread dumps")).containsText("3 dumps");
    assertThat(panel("Thread dumps").locator(".dump-group").first())
        .containsText("held by counter");
  }

  /** As jstack prints it: four threads wait for a monitor whose holder sleeps. */
  private static FilePayload dump(int second) {
    StringBuilder text =
        new StringBuilder(
            """
            2020-03-01 12:00:%d
            Full thread dump OpenJDK 64-Bit Server VM (17.0.9+9 mixed mode, sharing):

            "counter" #20 prio=5 os_prio=0 tid=0x00007f0000000020 nid=0x20 waiting on condition  [0x00007f1000000000]
               java.lang.Thread.State: TIMED_WAITING (sleeping)
            \tat java.lang.Thread.sleep(java.base@17.0.9/Native Method)
            \tat depot.Stock.count(Stock.java:9)
            \t- locked <0x00000000c0000010> (a depot.Stock)

            """
                .formatted(second));
    for (int i = 1; i <= 4; i++) {
      text.append(
          """
          "picker-%1$d" #2%1$d prio=5 os_prio=0 tid=0x00007f000000002%1$d nid=0x2%1$d waiting for monitor entry  [0x00007f1000000000]
             java.lang.Thread.State: BLOCKED (on object monitor)
          \tat depot.Stock.take(Stock.java:14)
          \t- waiting to lock <0x00000000c0000010> (a depot.Stock)

          """
              .formatted(i));
    }
    return new FilePayload(
        "dump-" + second + ".txt", "text/plain", text.toString().getBytes(UTF_8));
  }

  @Test
  void aFileThatIsNoTraceGetsTheCommandLinesError() throws IOException {
    Path notes = Files.writeString(folder.resolve("notes.txt"), "Buy milk.\n");
    List<String> problems = Pipeline.shared().ingest(notes, IngestOptions.DEFAULTS).problems();
    open("");

    page.waitForFileChooser(() -> button("Open trace…").click()).setFiles(notes);

    assertThat(page.locator(".upload .problem"))
        .hasText(problems.get(0).replace(notes.toString(), "notes.txt"));
    expectError("422");
  }

  @Test
  void aFileOverTheLimitIsRefusedBeforeItIsSent() throws IOException {
    Path huge = folder.resolve("huge.jfr");
    try (RandomAccessFile sparse = new RandomAccessFile(huge.toFile(), "rw")) {
      sparse.setLength((2L << 30) + 1);
    }
    open("");

    page.locator("input[type=file]").setInputFiles(huge);

    assertThat(page.locator(".upload .problem")).containsText("at most 2 GiB");
  }

  @Test
  void aPageOfAnotherSiteCannotUpload() throws IOException {
    String target = Pipeline.shared().instance().url() + "/api/v1/traces?name=foreign.jsonl";
    byte[] form =
        ("<link rel=icon href=data:,><form method=post action='"
                + target
                + "'><button>Send</button></form>")
            .getBytes(UTF_8);
    HttpServer site =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    site.createContext(
        "/",
        exchange -> {
          exchange.getResponseHeaders().set("Content-Type", "text/html");
          exchange.sendResponseHeaders(200, form.length);
          exchange.getResponseBody().write(form);
          exchange.close();
        });
    site.start();
    try {
      page.navigate("http://localhost:" + site.getAddress().getPort());

      Object outcome =
          page.evaluate(
              "([url, body]) => fetch(url, {method: 'POST', body, headers: {'Holdup-Request': '1'}}).then(() => 'sent', () => 'stopped')",
              List.of(target, Files.readString(SAMPLE).replace("exporter", "foreigner")));
      assertThat(outcome).isEqualTo("stopped");
      expectError("preflight");
      assertThat(page.waitForResponse(target, () -> button("Send").click()).status())
          .isEqualTo(403);
      assertThat(Pipeline.shared().api().text("/api/v1/sources?limit=10000"))
          .doesNotContain("foreign.jsonl");
      expectError("Failed to load resource");
    } finally {
      site.stop(0);
    }
  }
}
