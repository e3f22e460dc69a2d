package dev.holdup.producer.etw;

import dev.holdup.event.Hashes;
import dev.holdup.producer.etw.RecordedType.Form;
import dev.holdup.producer.read.TraceException;
import java.io.IOException;

/**
 * Reads the records of a binary log's buffers. Only those of manifest and TraceLogging providers
 * are decoded:
 *
 * <pre>
 * 0x00 u16 size   0x02 u8 type   0x04 u16 flags   0x08 u32 thread   0x0C u32 process
 * 0x10 u64 ticks  0x18 provider  0x28 u16 id, u8 version, channel, level, opcode, u16 task
 * 0x40 activity   0x50 extended items, each u16 size, type, link, data size, then data; payload
 * </pre>
 */
final class EtlRecords {
  private static final int EVENT_32 = 0x12;
  private static final int EVENT_64 = 0x13;
  private static final int EVENT_HEADER_BYTES = 0x50;
  private static final int MIN_RECORD_BYTES = 8;
  private static final int ITEM_HEADER_BYTES = 8;
  private static final int ITEM_SCHEMA = 11;
  private static final int ITEM_PROVIDER_TRAITS = 12;
  private static final int FLAG_EXTENDED_ITEMS = 0x01;
  private static final int FLAG_CLASSIC = 0x100;
  private static final int PADDING = -1;

  final EtlHeader header;

  private final EventLog log;
  private long latestNanos;
  private boolean lossPending;

  // Where the current event's TraceLogging items have their data; both 0 if it has none.
  private int schemaFrom;
  private int schemaTo;
  private int traitsFrom;
  private int traitsTo;

  EtlRecords(EtlHeader header, EventLog log) {
    this.header = header;
    this.log = log;
    latestNanos = Numbers.epochNanos(header.startFiletime());
    log.covers(latestNanos);
    log.covers(Numbers.epochNanos(header.endFiletime()));
    log.lost(header.lostEvents(), header.lostBuffers());
  }

  /** Keeps the records before a fault, and then throws. */
  void read(byte[] buffer, int length, boolean afterLoss) throws IOException {
    lossPending = afterLoss;
    int others = 0;
    int at = 0;
    try {
      while (at + MIN_RECORD_BYTES <= length && Bytes.i32(buffer, at) != PADDING) {
        int type = (buffer[at + 3] & 0xC0) == 0xC0 ? buffer[at + 2] : 0;
        int size = Bytes.u16(buffer, isKernel(type) ? at + 4 : at);
        boolean isEvent = type == EVENT_32 || type == EVENT_64;
        if (buffer[at + 3] >= 0
            || size < (isEvent ? EVENT_HEADER_BYTES : MIN_RECORD_BYTES)
            || size > length - at) {
          throw new TraceException(
              "the record " + at + " bytes into it has no valid type and size");
        }
        if (isEvent && (Bytes.u16(buffer, at + 4) & FLAG_CLASSIC) == 0) {
          readEvent(buffer, at, at + size);
        } else {
          others++;
        }
        at += (size + 7) & ~7;
      }
    } finally {
      if (others > 0) {
        log.problems.count("ignoredEvents", others);
      }
    }
    reportLoss();
  }

  /** Marks damage. Its time is unknown, and is taken to be that of the last event read. */
  void gap() throws IOException {
    log.gap(latestNanos + 1, "a buffer of the log is damaged");
  }

  private void reportLoss() throws IOException {
    if (lossPending) {
      lossPending = false;
      log.gap(latestNanos, "the ETW session lost events");
    }
  }

  private void readEvent(byte[] buffer, int at, int end) throws IOException {
    long ticks = Bytes.i64(buffer, at + 0x10);
    long timeNanos = header.epochNanos(ticks);
    int payload = passItems(buffer, at, end);
    if (timeNanos == Numbers.NONE || payload < 0) {
      throw new TraceException(
          "the event " + at + " bytes into it has an impossible time or layout");
    }
    latestNanos = timeNanos;
    reportLoss();
    long activityLow = Bytes.i64(buffer, at + 0x40);
    long activityHigh = Bytes.i64(buffer, at + 0x48);
    long activity =
        (activityLow | activityHigh) == 0 ? 0 : Hashes.combine(activityLow, activityHigh);
    EventLog.Origin origin =
        new EventLog.Origin(
            timeNanos, ticks, Bytes.i32(buffer, at + 0x0C), Bytes.i32(buffer, at + 0x08), activity);
    log.add(typeIndex(buffer, at), origin, buffer, payload, end);
  }

  /** Returns where the payload starts, or -1 if the items overrun the record. */
  private int passItems(byte[] buffer, int record, int end) {
    schemaFrom = schemaTo = traitsFrom = traitsTo = 0;
    int at = record + EVENT_HEADER_BYTES;
    for (boolean more = (buffer[record + 4] & FLAG_EXTENDED_ITEMS) != 0; more; ) {
      int data = at + ITEM_HEADER_BYTES;
      int dataEnd = data > end ? data : data + Bytes.u16(buffer, at + 6);
      if (dataEnd > end) {
        return -1;
      }
      int type = Bytes.u16(buffer, at + 2);
      if (type == ITEM_SCHEMA) {
        schemaFrom = data;
        schemaTo = dataEnd;
      } else if (type == ITEM_PROVIDER_TRAITS) {
        traitsFrom = data;
        traitsTo = dataEnd;
      }
      more = (buffer[at + 4] & 1) != 0;
      at = Math.min(end, (dataEnd + 7) & ~7);
    }
    return at;
  }

  private int typeIndex(byte[] buffer, int at) {
    long hash = Hashes.of(buffer, at + 0x18, at + 0x30) + buffer[at + 2];
    if (schemaTo > 0) {
      hash = Hashes.combine(hash, Hashes.of(buffer, schemaFrom, schemaTo));
    }
    int index = log.typeIndex(hash);
    if (index != EventLog.UNDECLARED) {
      return index;
    }
    TraceLogging schema = new TraceLogging(buffer, schemaFrom, schemaTo);
    EventType event =
        new EventType(
            Bytes.u16(buffer, at + 0x28),
            Bytes.u8(buffer, at + 0x2A),
            Bytes.u16(buffer, at + 0x2E),
            Bytes.u8(buffer, at + 0x2D),
            "",
            "",
            schema.eventName(),
            schema.fields());
    // Manifest providers can have traits too, but a name alone does not explain their events.
    String name =
        schemaTo == 0 ? "" : new TraceLogging(buffer, traitsFrom, traitsTo).providerName();
    ProviderId provider = new ProviderId(Bytes.guid(buffer, at + 0x18), name);
    Form form = buffer[at + 2] == EVENT_32 ? Form.BINARY_32 : Form.BINARY_64;
    return log.declare(
        hash, new RecordedType(provider, event, form), schemaTo - schemaFrom + name.length());
  }

  /** The kernel's records keep their size in another place than all others. */
  private static boolean isKernel(int type) {
    return (type >= 0x01 && type <= 0x04) || type == 0x10 || type == 0x11;
  }
}
