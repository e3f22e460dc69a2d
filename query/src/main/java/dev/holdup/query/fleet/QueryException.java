package dev.holdup.query.fleet;

/** Why a query has no answer, in a sentence for the user, with the HTTP status that fits. */
public final class QueryException extends RuntimeException {
  public static final int BAD_REQUEST = 400;
  public static final int UNAUTHORIZED = 401;
  public static final int FORBIDDEN = 403;
  public static final int NOT_FOUND = 404;
  public static final int UNAVAILABLE = 503;
  private static final long serialVersionUID = 1;

  private final int status;

  public QueryException(int status, String message) {
    super(message);
    this.status = status;
  }

  public static QueryException badRequest(String message) {
    return new QueryException(BAD_REQUEST, message);
  }

  public int status() {
    return status;
  }
}
