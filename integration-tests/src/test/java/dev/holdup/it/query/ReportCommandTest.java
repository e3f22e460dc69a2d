package dev.holdup.it.query;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdup.it.Api;
import dev.holdup.it.Pipeline;
import dev.holdup.it.Program;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A trace goes in over HTTP, and comes out through {@code holdup report}. */
class ReportCommandTest {
  private static final String TRACE =
      """
      {"event":"thread_start","timestamp":0,"thread_id":1,"name":"uploaded-exporter"}
      {"event":"monitor_inflate","timestamp":5,"thread_id":2,"objmonitor_id":7,"class":"shop.Ledger"}
      {"event":"monitor_contended_enter","timestamp":10,"thread_id":2,"objmonitor_id":7,"stack":["shop.Orders.post"]}
      {"event":"monitor_contended_exited","timestamp":900000010,"thread_id":1,"objmonitor_id":7,"stack":["shop.Export.run"]}
      {"event":"monitor_contended_entered","timestamp":1000000010,"thread_id":2,"objmonitor_id":7}
      """;

  private final Pipeline pipeline = Pipeline.shared();

  private HttpResponse<String> upload(String name, String content)
      throws IOException, InterruptedException {
    return HttpClient.newHttpClient()
        .send(
            HttpRequest.newBuilder(
                    pipeline.api().url().resolve("/api/v1/traces?label=test=upload&name=" + name))
                .header("Holdup-Request", "1")
                .header("Content-Type", "application/x-www-form-urlencoded")
                .POST(HttpRequest.BodyPublishers.ofString(content))
                .build(),
            HttpResponse.BodyHandlers.ofString());
  }

  @Test
  void printsTheApisDocumentAndDrillsDownToTheHolder() throws Exception {
    String id = Api.parse(upload("convoy.jsonl", TRACE).body()).at("/sources/0/id").asText();

    assertThat(pipeline.holdup("report", "--source", id, "--json").succeeded().json())
        .isEqualTo(pipeline.api().json("/api/v1/report?source=" + id));
    assertThat(
            pipeline
                .holdup(
                    "report", "--label", "test=upload", "--by", "lockClass,owner-thread,ownerStack")
                .succeeded()
                .out())
        .containsSubsequence(
            "1.0 s",
            "shop.Ledger",
            "900 ms",
            "90%",
            "uploaded-exporter",
            "shop.Export.run",
            "100 ms",
            "(unattributed)");
  }

  @Test
  void aForeignFileIsRefusedWithItsName() throws Exception {
    HttpResponse<String> response = upload("notes.txt", "milk, eggs\n");

    assertThat(response.statusCode()).isEqualTo(422);
    assertThat(response.body()).contains("notes.txt");
  }

  @Test
  void mistakesGetOneLineAndTheirExitStatus() {
    Program unknown = pipeline.holdup("report", "--source", "nobody");
    Program misspelt = pipeline.holdup("report", "--by", "owner");

    assertThat(List.of(unknown.exitStatus(), misspelt.exitStatus())).containsExactly(1, 2);
    assertThat(unknown.err()).contains("there is no source 'nobody'").hasLineCount(1);
    assertThat(misspelt.err()).contains("ownerThread").hasLineCount(1);
  }
}
