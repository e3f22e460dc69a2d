package dev.holdup.producer.etw;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdup.producer.etw.Field.Extent;
import dev.holdup.producer.read.TraceException;
import dev.holdup.producer.read.TraceInput;
import dev.holdup.wire.Limits;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import javax.xml.XMLConstants;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.w3c.dom.Document;
import org.w3c.dom.Element;
import org.w3c.dom.Node;
import org.w3c.dom.NodeList;
import org.xml.sax.InputSource;
import org.xml.sax.SAXException;
import org.xml.sax.SAXParseException;
import org.xml.sax.helpers.DefaultHandler;

/** Reads the providers of an instrumentation manifest. References that dangle are tolerated. */
final class ManifestParser {
  static final int MAX_BYTES = 8 << 20;
  static final int MAX_XML_DEPTH = 64;

  private static final Map<String, Integer> STANDARD_OPCODES =
      Map.of("win:Start", EventType.OPCODE_START, "win:Stop", EventType.OPCODE_STOP);
  private static final Set<String> UTF8_OUT_TYPES = Set.of("win:Utf8", "win:Xml", "win:Json");

  /** A task or an opcode. */
  private record Named(int value, String name) {}

  private final Map<String, String> messages;
  private final Map<String, Map<Long, String>> valueMaps = new HashMap<>();
  private final Map<String, List<Field>> templates = new HashMap<>();
  private final Map<String, Named> tasks = new HashMap<>();

  /** By task and name. The task is "" for those that the whole provider shares. */
  private final Map<List<String>, Named> opcodes = new HashMap<>();

  private ManifestParser(Map<String, String> messages) {
    this.messages = messages;
  }

  static List<Provider> parse(InputStream saved) throws IOException {
    byte[] bytes = saved.readNBytes(MAX_BYTES + 1);
    if (bytes.length > MAX_BYTES) {
      throw new TraceException("it is larger than the limit of " + (MAX_BYTES >> 20) + " MiB");
    }
    Document document = document(bytes);
    Map<String, String> messages = new HashMap<>();
    for (Element string : all(document, "string")) {
      messages.putIfAbsent(
          "$(string." + string.getAttribute("id") + ")", string.getAttribute("value").strip());
    }
    List<Provider> providers = new ArrayList<>();
    for (Element provider : all(document, "provider")) {
      // Performance counters have providers too, with other attributes.
      if (provider.hasAttribute("guid")) {
        providers.add(new ManifestParser(messages).provider(provider));
      }
    }
    if (providers.isEmpty()) {
      throw new TraceException("it declares no event provider");
    }
    return providers;
  }

  private static Document document(byte[] bytes) throws IOException {
    // As text, since manifests often declare UTF-16 long after they were saved as UTF-8.
    Reader text = new InputStreamReader(TraceInput.asUtf8(new ByteArrayInputStream(bytes)), UTF_8);
    try {
      DocumentBuilderFactory factory = DocumentBuilderFactory.newDefaultNSInstance();
      factory.setFeature(XMLConstants.FEATURE_SECURE_PROCESSING, true);
      factory.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
      factory.setAttribute("jdk.xml.maxElementDepth", MAX_XML_DEPTH);
      DocumentBuilder builder = factory.newDocumentBuilder();
      builder.setErrorHandler(new DefaultHandler());
      return builder.parse(new InputSource(text));
    } catch (SAXParseException e) {
      throw new TraceException("line " + e.getLineNumber() + ": " + e.getMessage(), e);
    } catch (SAXException | ParserConfigurationException e) {
      throw new TraceException("it cannot be parsed: " + e.getMessage(), e);
    }
  }

  private Provider provider(Element provider) throws TraceException {
    for (Element map : children(provider, "maps", "valueMap")) {
      Map<Long, String> labels = new HashMap<>();
      for (Element entry : children(map, "map")) {
        labels.put(
            Numbers.parse(entry.getAttribute("value")),
            message(entry, entry.getAttribute("value")));
      }
      valueMaps.put(map.getAttribute("name"), labels);
    }
    for (Element template : children(provider, "templates", "template")) {
      templates.put(template.getAttribute("tid"), fields(template, 0));
    }
    addOpcodes(provider, "");
    for (Element task : children(provider, "tasks", "task")) {
      String name = task.getAttribute("name");
      tasks.put(name, new Named(number(task, "value"), message(task, name)));
      addOpcodes(task, name);
    }
    List<EventType> events = new ArrayList<>();
    for (Element event : children(provider, "events", "event")) {
      events.add(event(event));
    }
    return new Provider(
        new ProviderId(provider.getAttribute("guid"), provider.getAttribute("name")), events);
  }

  private void addOpcodes(Element parent, String task) throws TraceException {
    for (Element opcode : children(parent, "opcodes", "opcode")) {
      // Manifests recovered from binaries have names like "opcode73", and the real one as message.
      String name = opcode.getAttribute("name");
      String shortName = Limits.shorten(name);
      String telling = PairName.of(shortName).isPresent() ? shortName : message(opcode, name);
      opcodes.put(List.of(task, name), new Named(number(opcode, "value"), telling));
    }
  }

  private EventType event(Element event) throws TraceException {
    String taskName = event.getAttribute("task");
    String opcodeName = event.getAttribute("opcode");
    Named task = tasks.getOrDefault(taskName, new Named(0, ""));
    Named standard = new Named(STANDARD_OPCODES.getOrDefault(opcodeName, 0), "");
    Named opcode =
        opcodes.getOrDefault(
            List.of(taskName, opcodeName), opcodes.getOrDefault(List.of("", opcodeName), standard));
    return new EventType(
        number(event, "value"),
        event.hasAttribute("version") ? number(event, "version") : 0,
        task.value,
        opcode.value,
        task.name,
        opcode.name,
        Limits.shorten(event.getAttribute("symbol")),
        templates.getOrDefault(event.getAttribute("template"), List.of()));
  }

  private List<Field> fields(Element parent, int depth) throws TraceException {
    if (depth > Field.MAX_STRUCT_DEPTH) {
      throw new TraceException(
          "structures nest deeper than the limit of " + Field.MAX_STRUCT_DEPTH);
    }
    List<Field> fields = new ArrayList<>();
    for (Element child : children(parent)) {
      boolean isStruct = child.getLocalName().equals("struct");
      if (isStruct || child.getLocalName().equals("data")) {
        fields.add(
            new Field(
                child.getAttribute("name"),
                isStruct ? InType.STRUCT : inType(child),
                extent(child.getAttribute("length")),
                extent(child.getAttribute("count")),
                isStruct ? fields(child, depth + 1) : List.of(),
                valueMaps.getOrDefault(child.getAttribute("map"), Map.of())));
      }
    }
    return fields;
  }

  private static InType inType(Element data) {
    InType type = InType.named(data.getAttribute("inType"));
    String outType = data.getAttribute("outType");
    if (type == InType.ANSISTRING && UTF8_OUT_TYPES.contains(outType)) {
      return InType.UTF8STRING;
    }
    return type == InType.UINT16 && outType.equals("win:Port") ? InType.PORT : type;
  }

  private static Extent extent(String text) {
    long fixed = Numbers.parse(text);
    if (fixed >= 0) {
      return new Extent((int) Math.min(fixed, Integer.MAX_VALUE), "");
    }
    return text.isEmpty() ? Extent.NONE : new Extent(0, text);
  }

  private String message(Element element, String absent) {
    String message = messages.getOrDefault(element.getAttribute("message"), "");
    return Limits.shorten(message.isEmpty() ? absent : message);
  }

  private static int number(Element element, String attribute) throws TraceException {
    String text = element.getAttribute(attribute);
    long value = Numbers.parse(text);
    if (value < 0 || value > Integer.MAX_VALUE) {
      throw new TraceException(
          "<%s> has %s=\"%.40s\", which is not a number"
              .formatted(element.getLocalName(), attribute, text));
    }
    return (int) value;
  }

  private static List<Element> all(Document document, String name) {
    NodeList nodes = document.getElementsByTagNameNS("*", name);
    return IntStream.range(0, nodes.getLength()).mapToObj(i -> (Element) nodes.item(i)).toList();
  }

  private static List<Element> children(Element parent, String group, String name) {
    return children(parent, group).stream().flatMap(it -> children(it, name).stream()).toList();
  }

  private static List<Element> children(Element parent, String name) {
    return children(parent).stream().filter(child -> child.getLocalName().equals(name)).toList();
  }

  private static List<Element> children(Element parent) {
    List<Element> children = new ArrayList<>();
    for (Node node = parent.getFirstChild(); node != null; node = node.getNextSibling()) {
      if (node instanceof Element child) {
        children.add(child);
      }
    }
    return children;
  }
}
