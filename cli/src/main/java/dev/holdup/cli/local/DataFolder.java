package dev.holdup.cli.local;

import dev.holdup.cli.CommandException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.rocksdb.NativeLibraryLoader;

/** A folder for state, which one process at a time may use. */
public final class DataFolder implements Closeable {
  public static final Path DEFAULT = Path.of("holdup-data");

  private final Path path;
  private final FileChannel lock;

  private DataFolder(Path path, FileChannel lock) {
    this.path = path;
    this.lock = lock;
  }

  /** The system releases the lock when the process dies, however it dies. */
  public static DataFolder open(Path path) throws IOException {
    if (Files.exists(path) && !Files.isDirectory(path)) {
      throw new CommandException(path + " is not a folder; give another --data");
    }
    Files.createDirectories(path);
    FileChannel lock =
        FileChannel.open(path.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    if (lock.tryLock() == null) {
      lock.close();
      throw new CommandException(
          path + " is in use by another Holdup; stop that one, or give another --data");
    }
    return new DataFolder(path, lock);
  }

  public Path path() {
    return path;
  }

  /**
   * Left to itself, RocksDB unpacks into a new temporary file, and each crash leaves one behind.
   */
  public void loadRocksDb() throws IOException {
    NativeLibraryLoader.getInstance().loadLibrary(path.toAbsolutePath().toString());
  }

  @Override
  public void close() throws IOException {
    lock.close();
  }
}
