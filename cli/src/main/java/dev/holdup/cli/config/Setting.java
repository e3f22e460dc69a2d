package dev.holdup.cli.config;

import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/**
 * One place in the configuration, whether or not the user wrote it. Every error names its line.
 *
 * <p>The variable for a place, such as {@code HOLDUP_HTTP_PORT} for {@code http.port}, overrides
 * the file, and <code>${NAME}</code> in a value is replaced from the environment. A key that is
 * never asked for with {@link #get} or {@link #entries} is unknown, and an error.
 */
final class Setting {
  private static final Pattern REFERENCE = Pattern.compile("\\$(\\$?)\\{([A-Za-z_]\\w*)}");

  private final String file;
  private final Variables variables;
  private final String path;
  private final String variable;
  private final @Nullable Node node;
  private final int line;
  private final Map<String, Setting> children = new LinkedHashMap<>();
  private boolean section;

  private Setting(
      String file,
      Variables variables,
      String path,
      String variable,
      @Nullable Node node,
      int line) {
    this.file = file;
    this.variables = variables;
    this.path = path;
    this.variable = variable;
    this.node = node == null || node.getTag().equals(Tag.NULL) ? null : node;
    this.line = line;
  }

  static Setting root(String file, @Nullable Node node, Variables variables) {
    return new Setting(file, variables, "", Variables.PREFIX, node, 1);
  }

  Setting get(String key) {
    NodeTuple written = written().get(key);
    return children.computeIfAbsent(
        key,
        unused ->
            written == null
                ? child(key, null, line)
                : child(key, written.getValueNode(), lineOf(written.getKeyNode())));
  }

  /** A mapping whose keys the user chooses. */
  Map<String, Setting> entries() {
    Map<String, Setting> entries = new LinkedHashMap<>();
    written().keySet().forEach(key -> entries.put(key, get(key)));
    return entries;
  }

  /** A single value counts as a list of one. */
  List<Setting> list() {
    if (!(node instanceof SequenceNode sequence)) {
      return isPresent() ? List.of(this) : List.of();
    }
    List<Setting> items = new ArrayList<>();
    for (Node item : sequence.getValue()) {
      items.add(
          children.computeIfAbsent(
              String.valueOf(items.size() + 1), number -> child(number, item, lineOf(item))));
    }
    return items;
  }

  /** A mapping of text to text. */
  Map<String, String> texts() {
    Map<String, String> texts = new LinkedHashMap<>();
    entries().forEach((key, value) -> texts.put(key, value.text().orElse("")));
    return texts;
  }

  /**
   * Kafka properties, with those that only a variable sets: {@code _SASL_MECHANISM} is {@code
   * sasl.mechanism}.
   */
  Map<String, Setting> properties() {
    Map<String, Setting> properties = entries();
    for (String name : variables.unaskedBelow(variable)) {
      String key = name.substring(variable.length() + 1).toLowerCase(Locale.ROOT).replace('_', '.');
      if (variables.get(name).isPresent()) {
        properties.put(key, get(key));
      }
    }
    return properties;
  }

  boolean isPresent() {
    return node != null || variables.get(variable).isPresent();
  }

  Optional<String> text() {
    Optional<String> overriding = variables.get(variable);
    if (overriding.isPresent() || node == null) {
      return overriding;
    }
    if (!(node instanceof ScalarNode scalar)) {
      throw invalid("must be a single value");
    }
    return Optional.of(
        REFERENCE
            .matcher(scalar.getValue())
            .replaceAll(
                reference ->
                    Matcher.quoteReplacement(
                        reference.group(1).isEmpty()
                            ? variables
                                .get(reference.group(2))
                                .orElseThrow(
                                    () ->
                                        invalid(
                                            "the environment variable "
                                                + reference.group(2)
                                                + " is not set"))
                            : reference.group().substring(1))));
  }

  String requiredText() {
    return text().orElseThrow(() -> invalid("is missing"));
  }

  /**
   * The message of an {@link IllegalArgumentException} from the parser is shown with this place.
   */
  <T> Optional<T> parsed(Function<String, T> parser) {
    try {
      return text().map(parser);
    } catch (IllegalArgumentException e) {
      throw invalid(String.valueOf(e.getMessage()));
    }
  }

  Optional<Duration> duration() {
    return parsed(DurationText::parse);
  }

  Optional<Integer> integer(int min, int max) {
    return text()
        .map(
            text -> {
              if (!text.matches("\\d{1,10}")
                  || Long.parseLong(text) < min
                  || Long.parseLong(text) > max) {
                throw invalid("'" + text + "' is not a whole number from " + min + " to " + max);
              }
              return Integer.valueOf(text);
            });
  }

  Optional<Boolean> flag() {
    return text()
        .map(
            text ->
                switch (text.toLowerCase(Locale.ROOT)) {
                  case "true", "yes", "on" -> true;
                  case "false", "no", "off" -> false;
                  default -> throw invalid("'" + text + "' is neither true nor false");
                });
  }

  Optional<URI> url() {
    return parsed(Setting::httpUrl);
  }

  /** Its error leaves out the text, because URLs can be secrets. */
  static URI httpUrl(String text) {
    try {
      URI url = new URI(text);
      if (url.getHost() != null
          && ("http".equals(url.getScheme()) || "https".equals(url.getScheme()))) {
        return url;
      }
    } catch (java.net.URISyntaxException e) {
      throw new IllegalArgumentException("is not a URL: " + e.getReason(), e);
    }
    throw new IllegalArgumentException(
        "must be a URL that starts with http:// or https:// and a host");
  }

  ConfigException invalid(String why) {
    if (!path.isEmpty() && variables.get(variable).isPresent()) {
      return new ConfigException(variable + ": " + why);
    }
    return invalidAt(line, why);
  }

  /** Comes after every section has been read. */
  void rejectUnknownKeys() {
    if (section) {
      written()
          .forEach(
              (key, entry) -> {
                if (!children.containsKey(key)) {
                  throw invalidAt(
                      lineOf(entry.getKeyNode()),
                      "unknown key '"
                          + key
                          + "'; the keys here are "
                          + String.join(", ", children.keySet()));
                }
              });
    }
    children.values().forEach(Setting::rejectUnknownKeys);
  }

  private ConfigException invalidAt(int faultyLine, String why) {
    return new ConfigException(
        (file.isEmpty() ? "" : file + ", line " + faultyLine + ": ")
            + (path.isEmpty() ? "" : path + ": ")
            + why);
  }

  private Map<String, NodeTuple> written() {
    section = true;
    Map<String, NodeTuple> entries = new LinkedHashMap<>();
    if (node instanceof MappingNode mapping) {
      for (NodeTuple entry : mapping.getValue()) {
        if (!(entry.getKeyNode() instanceof ScalarNode key)) {
          throw invalidAt(lineOf(entry.getKeyNode()), "a key must be a word");
        }
        if (entries.put(key.getValue(), entry) != null) {
          throw invalidAt(lineOf(key), "'" + key.getValue() + "' is there twice");
        }
      }
    } else if (node != null) {
      throw invalidAt(line, "must hold lines of the form 'key: value'");
    }
    return entries;
  }

  private Setting child(String key, @Nullable Node value, int childLine) {
    return new Setting(
        file,
        variables,
        path.isEmpty() ? key : path + "." + key,
        Variables.below(variable, key),
        value,
        childLine);
  }

  private static int lineOf(Node node) {
    return node.getStartMark().getLine() + 1;
  }
}
