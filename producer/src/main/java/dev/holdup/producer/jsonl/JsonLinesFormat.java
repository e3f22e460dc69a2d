package dev.holdup.producer.jsonl;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdup.producer.read.LineReader;
import dev.holdup.producer.read.ReadOptions;
import dev.holdup.producer.read.RecordSorter;
import dev.holdup.producer.read.TraceException;
import dev.holdup.producer.read.TraceFormat;
import dev.holdup.producer.read.TraceInput;
import dev.holdup.producer.read.TraceSink;
import java.io.ByteArrayInputStream;
import java.io.IOException;

/** One JSON object per line, in the vocabulary of {@link EventType} and in any order. */
public final class JsonLinesFormat implements TraceFormat {
  @Override
  public String name() {
    return "jsonl";
  }

  @Override
  public boolean recognises(TraceInput input) throws IOException {
    LineReader lines = new LineReader(new ByteArrayInputStream(input.headText().getBytes(UTF_8)));
    LineParser parser = new LineParser();
    while (lines.next()) {
      if (firstCharacter(lines) == '{') {
        try {
          parser.parse(lines);
          return true;
        } catch (BadLineException e) {
          if (parser.namedAnEvent()) {
            return true;
          }
        }
      }
    }
    return false;
  }

  @Override
  public void read(TraceInput input, ReadOptions options, TraceSink sink) throws IOException {
    LineReader lines = new LineReader(input.utf8());
    LineParser parser = new LineParser();
    Translator translator = new Translator(sink);
    boolean pastPreamble = false;
    boolean anyEvent = false;
    String firstFault = "";
    try (RecordSorter sorter = new RecordSorter()) {
      while (lines.next()) {
        int first = firstCharacter(lines);
        pastPreamble |= first == '{';
        if (first >= 0 && !pastPreamble) {
          sink.count("skippedLines", 1);
        } else if (first >= 0) {
          try {
            byte[] record = parser.parse(lines);
            if (input.isEndless()) {
              translator.accept(parser.timestamp(), record);
            } else {
              sorter.add(parser.timestamp(), parser.tieBreak(), record);
            }
            anyEvent |= parser.timestamp() != LineParser.UNTIMED;
          } catch (BadLineException e) {
            String fault = "line " + lines.number() + ": " + e.getMessage();
            firstFault = firstFault.isEmpty() ? "; " + fault : firstFault;
            sink.count("badLines", 1);
            sink.damage(fault);
          }
        }
      }
      if (!anyEvent) {
        throw new TraceException("no line is a JSON event with a timestamp" + firstFault);
      }
      sorter.drain(translator::accept);
    }
  }

  /** The first byte that is not white space, or -1. */
  private static int firstCharacter(LineReader line) {
    for (int at = line.start(); at < line.end(); at++) {
      int character = line.buffer()[at] & 0xFF;
      if (character > ' ') {
        return character;
      }
    }
    return -1;
  }
}
