package dev.holdup.wire;

import dev.holdup.avro.Mark;
import dev.holdup.avro.Note;
import dev.holdup.avro.SourceHeader;
import java.util.List;

/** The fields of a trace batch that come before its base time. */
public record BatchHead(
    SourceHeader source, String chunk, long firstPosition, Mark mark, List<Note> notes) {}
