package dev.holdup.cli.local;

import dev.holdup.cli.CommandException;
import dev.holdup.cli.config.ConfigException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Finds out early whether a port can be had. */
public final class Ports {
  static final String LOOPBACK = "127.0.0.1";

  /** The system can offer a port again before whoever got it first has started to listen. */
  private static final Set<Integer> HANDED_OUT = ConcurrentHashMap.newKeySet();

  private Ports() {}

  public static int free() {
    return claim(0, "port");
  }

  /** As {@link #claim(String, int, String)}, on loopback. */
  public static int claim(int port, String option) {
    return claim(LOOPBACK, port, option);
  }

  /** The port, or a free one for 0; fails if it is taken, naming the option that changes it. */
  public static int claim(String host, int port, String option) {
    int bound;
    try (ServerSocket socket = new ServerSocket()) {
      socket.bind(new InetSocketAddress(host, port));
      bound = socket.getLocalPort();
    } catch (IllegalArgumentException e) {
      throw new ConfigException(option + ": a port is a number from 0 to 65535");
    } catch (IOException e) {
      throw new CommandException(
          "cannot listen on "
              + host
              + ", port "
              + port
              + " ("
              + e.getMessage()
              + "); if another Holdup is running, stop it, or give another "
              + option,
          e);
    }
    return HANDED_OUT.add(bound) || port != 0 ? bound : claim(host, port, option);
  }
}
