package dev.holdup.producer.ingest;

import java.nio.file.Path;
import org.apache.commons.io.FilenameUtils;

/**
 * Where some content is.
 *
 * @param path for messages: as the user gave it, then any entries of archives
 * @param name for the source: the innermost file name
 * @param amongOthers whether it was found in a folder or archive, where other kinds of file are
 *     normal
 */
record Place(String path, String name, boolean amongOthers) {
  static Place of(Path file, boolean amongOthers) {
    return new Place(file.toString(), FilenameUtils.getName(file.toString()), amongOthers);
  }

  Place entry(String entryName) {
    return new Place(
        path + "!" + entryName, FilenameUtils.getName(entryName.replace('\0', ' ')), true);
  }
}
