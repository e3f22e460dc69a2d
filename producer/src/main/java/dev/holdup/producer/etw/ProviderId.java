package dev.holdup.producer.etw;

import java.util.Locale;

/** A provider's GUID, in lower case and without braces, and its name. Either can be empty. */
record ProviderId(String guid, String name) {
  ProviderId {
    guid = guid.replace("{", "").replace("}", "").strip().toLowerCase(Locale.ROOT);
  }

  /** A CSV export has only names, and a binary log mostly only GUIDs. */
  boolean matches(ProviderId other) {
    if (!guid.isEmpty() && !other.guid.isEmpty()) {
      return guid.equals(other.guid);
    }
    return !name.isEmpty() && name.equalsIgnoreCase(other.name);
  }

  String displayName() {
    return name.isEmpty() ? guid : name;
  }
}
