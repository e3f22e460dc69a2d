package dev.holdup.query.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.type.TypeFactory;
import dev.holdup.query.fleet.Copies;
import dev.holdup.query.fleet.Json;
import dev.holdup.query.fleet.LocalAnswer;
import dev.holdup.query.fleet.Peers;
import dev.holdup.query.fleet.QueryException;
import dev.holdup.query.fleet.Question;
import dev.holdup.query.fleet.Stacks;
import dev.holdup.query.lists.AlertGroups;
import dev.holdup.query.lists.AlertList;
import dev.holdup.query.lists.BlockedThreadList;
import dev.holdup.query.lists.OpenSpanList;
import dev.holdup.query.lists.Overview;
import dev.holdup.query.lists.QualityList;
import dev.holdup.query.lists.SourceList;
import dev.holdup.query.lists.Timeline;
import dev.holdup.query.report.ReportQuestion;
import dev.holdup.query.sums.SumQuestion;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Both ends of a question between instances. */
final class PeerProtocol implements Peers {
  static final String PATH = "/internal/v1/answer";
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(2);
  private static final Duration ANSWER_TIMEOUT = Duration.ofSeconds(15);

  /** The only classes that a request can make this instance create. */
  private static final List<Class<? extends Question<?>>> QUESTIONS =
      List.of(
          ReportQuestion.class,
          SumQuestion.class,
          Stacks.class,
          Overview.class,
          SourceList.class,
          AlertList.class,
          AlertGroups.class,
          OpenSpanList.class,
          BlockedThreadList.class,
          QualityList.class,
          Timeline.class);

  record Message(String type, JsonNode question, List<Integer> partitions, boolean stale) {}

  private final HttpSettings settings;
  private @Nullable HttpClient client;

  PeerProtocol(HttpSettings settings) {
    this.settings = settings;
  }

  @Override
  public <A> CompletableFuture<LocalAnswer<A>> ask(
      String address, Question<A> question, List<Integer> partitions, boolean stale) {
    TypeFactory types = Json.MAPPER.getTypeFactory();
    JavaType answerType =
        types.constructParametricType(
            LocalAnswer.class,
            types.findTypeParameters(types.constructType(question.getClass()), Question.class));
    JsonNode message =
        Json.MAPPER.valueToTree(
            new Message(
                question.getClass().getSimpleName(),
                Json.MAPPER.valueToTree(question),
                partitions,
                stale));
    return CompletableFuture.completedFuture(address)
        .thenCompose(
            target -> {
              HttpRequest.Builder request =
                  HttpRequest.newBuilder(URI.create(settings.scheme() + "://" + target + PATH))
                      .timeout(ANSWER_TIMEOUT)
                      .header(Guard.OWN_HEADER, "1")
                      .POST(HttpRequest.BodyPublishers.ofString(message.toString()));
              if (!settings.token().isEmpty()) {
                request.header("Authorization", "Bearer " + settings.token());
              }
              return client().sendAsync(request.build(), HttpResponse.BodyHandlers.ofByteArray());
            })
        .orTimeout(2 * ANSWER_TIMEOUT.toSeconds(), TimeUnit.SECONDS)
        .thenApply(response -> read(response, answerType));
  }

  private static <A> LocalAnswer<A> read(HttpResponse<byte[]> response, JavaType type) {
    try {
      if (response.statusCode() != 200) {
        throw new IOException(
            "HTTP " + response.statusCode() + " " + new String(response.body(), UTF_8));
      }
      return Json.MAPPER.readValue(response.body(), type);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** An instance that is alone never needs one, and starts sooner. */
  private synchronized HttpClient client() {
    if (client == null) {
      HttpClient.Builder builder =
          HttpClient.newBuilder()
              .version(HttpClient.Version.HTTP_1_1)
              .proxy(HttpClient.Builder.NO_PROXY)
              .connectTimeout(CONNECT_TIMEOUT);
      client = (settings.tls() == null ? builder : builder.sslContext(settings.tls())).build();
    }
    return client;
  }

  static LocalAnswer<?> answer(Copies copies, byte[] body) throws IOException {
    Message message;
    Question<?> question;
    try {
      message = Json.MAPPER.readValue(body, Message.class);
      String type = message.type();
      question =
          Json.MAPPER.treeToValue(
              message.question(),
              QUESTIONS.stream()
                  .filter(known -> known.getSimpleName().equals(type))
                  .findFirst()
                  .orElseThrow(
                      () ->
                          QueryException.badRequest(
                              "this version knows no question '" + type + "'")));
    } catch (JacksonException e) {
      throw QueryException.badRequest("not a question: " + e.getOriginalMessage());
    }
    return LocalAnswer.of(copies, question, message.partitions(), message.stale());
  }
}
