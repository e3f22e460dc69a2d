package dev.holdup.producer.watch;

import java.io.IOException;
import javax.management.JMException;
import javax.management.JMRuntimeException;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;

/**
 * One of the target's MBeans. A typed proxy would check every field of every thread and frame
 * against its own JDK's, which costs more than the call.
 */
final class Bean {
  /** The target answered, but with an error. */
  static final class RefusedException extends IOException {
    private static final long serialVersionUID = 1;

    RefusedException(Exception cause) {
      super(WatchException.rootMessage(cause), cause);
    }
  }

  private final MBeanServerConnection beans;
  private final String name;

  Bean(MBeanServerConnection beans, String name) {
    this.beans = beans;
    this.name = name;
  }

  Object get(String attribute) throws IOException {
    try {
      return beans.getAttribute(ObjectName.getInstance(name), attribute);
    } catch (JMException | JMRuntimeException e) {
      throw new RefusedException(e);
    }
  }

  /** Numbers are passed as primitives. */
  Object call(String operation, Object... arguments) throws IOException {
    String[] signature = new String[arguments.length];
    for (int i = 0; i < arguments.length; i++) {
      Object argument = arguments[i];
      signature[i] =
          argument instanceof Long
              ? "long"
              : argument instanceof Integer ? "int" : argument.getClass().getName();
    }
    try {
      return beans.invoke(ObjectName.getInstance(name), operation, arguments, signature);
    } catch (JMException | JMRuntimeException e) {
      throw new RefusedException(e);
    }
  }
}
