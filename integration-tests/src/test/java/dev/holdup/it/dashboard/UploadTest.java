package dev.holdup.it.dashboard;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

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
      page.navigate("about:blank");
    }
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
