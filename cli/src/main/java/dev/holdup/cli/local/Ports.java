package dev.holdup.cli.local;

import dev.holdup.cli.CommandException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Ports on the loopback interface. */
public final class Ports {
  static final String LOOPBACK = "127.0.0.1";

  /** The system can offer a port again before whoever got it first has started to listen. */
  private static final Set<Integer> HANDED_OUT = ConcurrentHashMap.newKeySet();

  private Ports() {}

  public static int free() {
    int port;
    do {
      port = available(0, "");
    } while (!HANDED_OUT.add(port));
    return port;
  }

  /** The port, or a free one for 0; fails if it is taken, naming the option that changes it. */
  static int claim(int port, String option) {
    return port == 0 ? free() : available(port, option);
  }

  private static int available(int port, String option) {
    try (ServerSocket socket = new ServerSocket()) {
      socket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
      return socket.getLocalPort();
    } catch (IOException | IllegalArgumentException e) {
      throw new CommandException(
          "cannot listen on port "
              + port
              + " ("
              + e.getMessage()
              + "); is another `holdup up` running? Stop it, or give another "
              + option,
          e);
    }
  }
}
