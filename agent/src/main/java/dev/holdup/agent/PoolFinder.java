package dev.holdup.agent;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ForkJoinWorkerThread;
import org.jspecify.annotations.Nullable;

/**
 * Finds the executors through their threads. That needs no hook, and so also finds those that were
 * made, or got stuck, before the agent was loaded. Use each finder once: it holds on to classes.
 */
final class PoolFinder {
  /** Thread factories wrap a worker's Runnable, as Tomcat's and Netty's do. */
  private static final int MAX_WRAPPERS = 4;

  private static final List<String> WORKER_CLASSES =
      List.of(
          "java.util.concurrent.ThreadPoolExecutor$Worker",
          "org.apache.tomcat.util.threads.ThreadPoolExecutor$Worker");

  /** One of a pool's threads, and the objects of type ThreadPoolExecutor.Worker that it has. */
  record Members(Thread thread, List<Object> workers) {}

  private final Map<Class<?>, List<Field>> taskFields = new HashMap<>();
  private final Map<Class<?>, Map<String, Field>> namedFields = new HashMap<>();

  private final PoolWorkers known;

  PoolFinder(PoolWorkers known) {
    this.known = known;
  }

  /** It also brings the known workers up to date. */
  IdentityHashMap<Object, Members> find() throws ReflectiveOperationException {
    List<Thread> threads = PlatformThreads.all();
    IdentityHashMap<Thread, Object> workers = new IdentityHashMap<>(threads.size());
    IdentityHashMap<Object, Members> pools = new IdentityHashMap<>();
    for (Thread thread : threads) {
      if (thread instanceof ForkJoinWorkerThread forkJoin) {
        pools.putIfAbsent(forkJoin.getPool(), new Members(thread, List.of()));
        continue;
      }
      Object worker = workerIn(thread, MAX_WRAPPERS);
      if (worker != null && field(worker.getClass(), "thread").get(worker) == thread) {
        workers.put(thread, worker);
        Object pool = field(worker.getClass(), "this$0").get(worker);
        pools
            .computeIfAbsent(pool, unused -> new Members(thread, new ArrayList<>()))
            .workers()
            .add(worker);
      }
    }
    known.replace(workers);
    return pools;
  }

  Field field(Class<?> type, String name) throws NoSuchFieldException {
    Map<String, Field> fields = namedFields.computeIfAbsent(type, unused -> new HashMap<>());
    Field field = fields.get(name);
    if (field == null) {
      field = type.getDeclaredField(name);
      field.setAccessible(true);
      fields.put(name, field);
    }
    return field;
  }

  private @Nullable Object workerIn(@Nullable Object wrapper, int depth)
      throws IllegalAccessException {
    if (wrapper == null || depth < 0) {
      return null;
    }
    if (WORKER_CLASSES.contains(wrapper.getClass().getName())) {
      return wrapper;
    }
    for (Field field : taskFields.computeIfAbsent(wrapper.getClass(), PoolFinder::taskFieldsOf)) {
      Object worker = workerIn(field.get(wrapper), depth - 1);
      if (worker != null) {
        return worker;
      }
    }
    return null;
  }

  private static List<Field> taskFieldsOf(Class<?> wrapper) {
    List<Field> fields = new ArrayList<>();
    for (Class<?> type = wrapper; type != null; type = type.getSuperclass()) {
      try {
        for (Field field : type.getDeclaredFields()) {
          boolean holdsTask =
              field.getType() == Runnable.class
                  || field.getType().getName().equals("java.lang.Thread$FieldHolder");
          if (holdsTask && !Modifier.isStatic(field.getModifiers()) && field.trySetAccessible()) {
            fields.add(field);
          }
        }
      } catch (LinkageError typeOfAFieldIsMissing) {
        // The class is built for an optional library. Its superclasses may still have the task.
      }
    }
    return fields;
  }
}
