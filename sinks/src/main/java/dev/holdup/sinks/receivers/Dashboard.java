package dev.holdup.sinks.receivers;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.holdup.alert.AlertDocument;
import dev.holdup.avro.Alert;
import java.net.URI;
import java.net.URLEncoder;

/** The dashboard, at the address under which people reach it. */
public record Dashboard(URI publicUrl) {
  String link(Alert alert) {
    return publicUrl.toString().replaceAll("/+$", "")
        + "/#/incident?source="
        + URLEncoder.encode(alert.getSource(), UTF_8)
        + "&id="
        + URLEncoder.encode(alert.getId(), UTF_8);
  }

  /** The incident's JSON document, with its link. */
  ObjectNode document(Alert alert) {
    return Json.MAPPER.<ObjectNode>valueToTree(AlertDocument.of(alert)).put("link", link(alert));
  }
}
