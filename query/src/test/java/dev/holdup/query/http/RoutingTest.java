package dev.holdup.query.http;

import static dev.holdup.query.http.Client.lines;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.holdup.query.Pipeline;
import dev.holdup.query.fleet.Range;
import dev.holdup.query.fleet.Sources;
import dev.holdup.query.report.Report;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Servers that ask each other over HTTP, each with some of one fleet's partitions. */
class RoutingTest {
  private static final Pipeline SHOP = Shop.fleet();
  private static final int FAR = Pipeline.partitionOf("new-1");
  private static final Set<Integer> ALL = Set.of(0, 1, 2, 3);
  private static final Set<Integer> NEAR =
      ALL.stream().filter(partition -> partition != FAR).collect(Collectors.toSet());

  private final List<QueryServer> servers = new ArrayList<>();

  @AfterEach
  void stop() {
    servers.forEach(QueryServer::close);
  }

  private QueryServer start(
      String token, Set<Integer> active, Set<Integer> standby, QueryServer... holdersOfTheRest)
      throws IOException {
    List<String> addresses =
        Stream.of(holdersOfTheRest).map(server -> server.url().getAuthority()).toList();
    servers.add(
        QueryServer.start(
            SHOP.instance(active, standby, partition -> addresses),
            new HttpSettings("127.0.0.1", 0, token, null)));
    return servers.get(servers.size() - 1);
  }

  private static Client client(QueryServer server) {
    return Client.of(server, "Authorization", "Bearer secret");
  }

  @Test
  void everyQueryGivesTheSameAnswerAsOneInstanceWithEverything() throws IOException {
    Client alone = client(start("secret", ALL, Set.of()));
    Client spread = client(start("secret", NEAR, Set.of(), start("secret", Set.of(FAR), Set.of())));
    List<String> queries =
        new ArrayList<>(
            List.of(
                "report?source=new-1",
                "spans?step=1m&histogram=true&examples=true",
                "contention?by=source,waiterStack,ownerStack&tree=true",
                "sources?offset=1&limit=1",
                "compare/gc?baseline.label=version=1&candidate.source=new-1"));
    Stream.concat(ListEndpoints.all(), SumEndpoints.all())
        .map(Endpoint::path)
        .filter(path -> !path.equals("alert"))
        .forEach(queries::add);

    for (String query : queries) {
      // Seconds are doubles, and are added in another order.
      JsonNode expected = ((ObjectNode) alone.api(query)).without("sourceSeconds");
      assertThat((JsonNode) ((ObjectNode) spread.api(query)).without("sourceSeconds"))
          .as(query)
          .isEqualTo(expected);
    }
  }

  @Test
  void aStandbyAnswersForADeadInstanceAndSaysSo() throws IOException {
    QueryServer dead = start("secret", Set.of(FAR), Set.of());
    Client client =
        client(start("secret", NEAR, Set.of(), dead, start("secret", Set.of(), Set.of(FAR))));
    dead.close();

    JsonNode sources = client.api("sources");
    assertThat(lines(sources.get("rows"), "/id")).containsExactly("new-1", "old-1", "old-2");
    assertThat(sources.get("stalePartitions").toString()).isEqualTo("[" + FAR + "]");
    assertThat(sources.has("missingPartitions")).isFalse();
  }

  @Test
  void aPartialAnswerNamesWhatIsMissingAndNoAnswerIs503() throws IOException {
    Client client =
        client(start("secret", NEAR, Set.of(), start("another", Set.of(FAR), Set.of())));

    JsonNode report = client.api("report");
    assertThat(lines(report.get("sources"), "/id")).doesNotContain("new-1");
    assertThat(report.get("missingPartitions").toString()).isEqualTo("[" + FAR + "]");
    HttpResponse<String> response = client.get("/api/v1/report?source=new-1");
    assertThat(response.statusCode()).isEqualTo(503);
    assertThat(response.headers().firstValue("Retry-After")).contains("1");
  }

  @Test
  void anInstanceWithNoStoresIsNotReady() throws IOException {
    Client client = client(start("secret", Set.of(), Set.of()));

    assertThat(
            List.of(client.get("/ready").statusCode(), client.get("/api/v1/report").statusCode()))
        .containsExactly(503, 503);
  }

  @Test
  void aSourceThatAnotherPartitionerPlacedIsStillFound() {
    Pipeline pipeline = new Pipeline(id -> (Pipeline.partitionOf(id) + 1) % Pipeline.PARTITIONS);
    pipeline.source(
        "python", Map.of(), trace -> trace.event(Pipeline.call(Pipeline.NOON, "main", 5, "f")));

    assertThat(
            Report.of(pipeline.fleet(), new Sources(Set.of("python"), Map.of()), Range.ALL)
                .sources())
        .hasSize(1);
    assertThatThrownBy(
            () -> Report.of(pipeline.fleet(), new Sources(Set.of("nobody"), Map.of()), Range.ALL))
        .hasMessage("there is no source 'nobody'");
  }
}
