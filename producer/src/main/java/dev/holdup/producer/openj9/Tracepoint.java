package dev.holdup.producer.openj9;

import org.jspecify.annotations.Nullable;

/** All that is known of one tracepoint, during the reading of one trace. */
final class Tracepoint {
  final String component;
  final int number;
  final String id;
  final @Nullable Declaration declaration;
  final BuiltIn builtIn;

  /** For the binary form. Text lines say their own type, and are already formatted. */
  final PointType type;

  final Template template;
  final boolean isOfCollector;

  Tracepoint(String component, int number, Catalog catalog) {
    this.component = component;
    this.number = number;
    this.id = component + "." + number;
    this.declaration = catalog.find(component, number);
    this.builtIn = BuiltIn.of(id);
    this.type = declaration != null ? declaration.type() : builtIn.type();
    this.template = new Template(declaration != null ? declaration.template() : builtIn.template());
    this.isOfCollector = component.equals("j9mm");
  }

  String name() {
    return declaration != null ? declaration.symbol() : id;
  }
}
