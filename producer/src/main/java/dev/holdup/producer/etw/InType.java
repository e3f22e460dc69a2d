package dev.holdup.producer.etw;

import java.util.stream.Stream;

/** How a payload field is stored. */
enum InType {
  INT8(1),
  UINT8(1),
  INT16(2),
  UINT16(2),
  INT32(4),
  UINT32(4),
  INT64(8),
  UINT64(8),
  HEXINT32(4),
  HEXINT64(8),
  FLOAT(4),
  DOUBLE(8),
  BOOLEAN(4),
  FILETIME(8),
  SYSTEMTIME(16),
  GUID(16),
  /** A big-endian u16. */
  PORT(2),
  POINTER(0),
  SID(0),
  BINARY(0),
  UNICODESTRING(0),
  ANSISTRING(0),
  UTF8STRING(0),
  STRUCT(0),
  /** Its size is not known, so nothing after it can be found. */
  UNKNOWN(0);

  /** 0 where the size depends on the event. */
  final int sizeBytes;

  InType(int sizeBytes) {
    this.sizeBytes = sizeBytes;
  }

  boolean isString() {
    return this == UNICODESTRING || this == ANSISTRING || this == UTF8STRING;
  }

  /** The type that a manifest calls, for example, {@code win:UInt32}. */
  static InType named(String name) {
    String local = name.substring(name.indexOf(':') + 1);
    return Stream.of(values())
        .filter(type -> type.name().equalsIgnoreCase(local))
        .findFirst()
        .orElse(UNKNOWN);
  }
}
