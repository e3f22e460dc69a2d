package dev.holdup.producer.watch;

import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Forwards a port until it is closed, which cuts its connections and refuses new ones. */
final class PortForward implements AutoCloseable {
  /** As a rule only a block of the recording is as large. */
  private static final int LARGE_ANSWER_BYTES = 4096;

  private final ServerSocket server = new ServerSocket();
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();
  private final Thread acceptor;
  private volatile boolean cutsLargeAnswer;

  PortForward(String from, String to, int port) throws IOException {
    server.setReuseAddress(true);
    server.bind(new InetSocketAddress(from, port));
    acceptor =
        inBackground(
            () -> {
              while (true) {
                Socket client = server.accept();
                sockets.add(client);
                inBackground(
                    () -> {
                      try (client;
                          Socket target = new Socket(to, port)) {
                        sockets.add(target);
                        inBackground(
                            () -> client.getInputStream().transferTo(target.getOutputStream()));
                        passAnswers(target, client.getOutputStream());
                      }
                    });
              }
            });
  }

  /** It closes by itself in the middle of that answer. */
  void cutTheNextLargeAnswer() {
    cutsLargeAnswer = true;
  }

  boolean isClosed() {
    return server.isClosed();
  }

  private void passAnswers(Socket target, OutputStream client) throws IOException {
    byte[] part = new byte[LARGE_ANSWER_BYTES];
    for (int length; (length = target.getInputStream().read(part)) >= 0; ) {
      if (cutsLargeAnswer && length >= LARGE_ANSWER_BYTES) {
        close();
      }
      client.write(part, 0, length);
    }
  }

  private interface Work {
    void run() throws IOException;
  }

  private static Thread inBackground(Work work) {
    Thread thread =
        new Thread(
            () -> {
              try {
                work.run();
              } catch (IOException closed) {
                // That is how each of these ends.
              }
            });
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  @Override
  public void close() throws IOException {
    server.close();
    try {
      // The kernel keeps the port until the call of accept has returned.
      acceptor.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    for (Socket socket : sockets) {
      socket.close();
    }
  }
}
