package dev.holdup.query.http;

import dev.holdup.query.fleet.QueryException;
import dev.holdup.wire.Limits;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** Takes traces over HTTP, within limits. */
final class Uploads {
  static final String PATH = Endpoint.BASE + "traces";
  static final List<Parameter> PARAMETERS =
      List.of(
          Parameter.text("name", "The file's name. Required."),
          Parameter.repeated("label", "KEY=VALUE, for each source in the file."));
  static final int MAX_GIBIBYTES = 2;
  private static final int MAX_AT_ONCE = 2;

  private final Semaphore slots = new Semaphore(MAX_AT_ONCE);
  private volatile @Nullable Uploader uploader;

  void handTo(Uploader target) {
    uploader = target;
  }

  Uploader.Uploaded receive(Context context) {
    Request request = new Request(context.queryParamMap(), PARAMETERS);
    String name = request.required("name");
    Map<String, String> labels = new HashMap<>();
    request.labels("label").forEach((key, values) -> labels.put(key, Collections.max(values)));
    if (labels.size() > Limits.MAX_LABELS || labels.size() < request.all("label").size()) {
      throw QueryException.badRequest(
          "a source has at most " + Limits.MAX_LABELS + " labels, each with one value");
    }
    // With the length known beforehand, nothing of a file that is too large is published.
    long bytes = context.req().getContentLengthLong();
    if (bytes < 0) {
      throw refusal(HttpStatus.LENGTH_REQUIRED, "an upload needs a Content-Length");
    }
    if (bytes > (long) MAX_GIBIBYTES << 30) {
      throw refusal(
          HttpStatus.CONTENT_TOO_LARGE,
          name
              + ": an upload has at most "
              + MAX_GIBIBYTES
              + " GiB; compress it, or use `holdup ingest`");
    }
    Uploader target = uploader;
    if (target == null) {
      throw refusal(HttpStatus.SERVICE_UNAVAILABLE, "this instance takes no uploads now");
    }
    if (!slots.tryAcquire()) {
      throw refusal(
          HttpStatus.TOO_MANY_REQUESTS,
          MAX_AT_ONCE + " uploads are running; try again when one has ended");
    }
    try {
      Uploader.Uploaded result = target.upload(name, labels, context.bodyInputStream());
      if (result.sources().isEmpty()) {
        throw refusal(
            HttpStatus.UNPROCESSABLE_CONTENT,
            result.problems().isEmpty()
                ? name + ": holds no events"
                : String.join("\n", result.problems()));
      }
      return result;
    } finally {
      slots.release();
    }
  }

  private static QueryException refusal(HttpStatus status, String why) {
    return new QueryException(status.getCode(), why);
  }
}
