package dev.holdup.agent;

import java.lang.instrument.ClassFileTransformer;
import java.security.ProtectionDomain;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Puts a call of the {@link Bridge} at each {@link Point}. It adds no branch, variable or frame, so
 * a parked thread's stack looks as it does without the agent.
 */
final class Patcher implements ClassFileTransformer {
  static final boolean UNMOUNTS_IN_MONITORS = Runtime.version().feature() >= 24;

  private static final String LOCK_SUPPORT = "java/util/concurrent/locks/LockSupport";
  private static final String VIRTUAL_THREAD = "java/lang/VirtualThread";

  private final Set<Point> patched = new CopyOnWriteArraySet<>();

  /** False if this JDK has no such place, or its class could not be read. */
  boolean hasPatched(Point point) {
    return patched.contains(point);
  }

  @Override
  public byte @Nullable [] transform(
      @Nullable ClassLoader loader,
      @Nullable String className,
      @Nullable Class<?> redefined,
      @Nullable ProtectionDomain domain,
      byte[] original) {
    boolean isLockSupport = LOCK_SUPPORT.equals(className);
    if (!isLockSupport && !VIRTUAL_THREAD.equals(className)) {
      return null;
    }
    Set<Point> found = EnumSet.noneOf(Point.class);
    ClassReader reader = new ClassReader(original);
    ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
    reader.accept(
        new ClassVisitor(Opcodes.ASM9, writer) {
          @Override
          public MethodVisitor visitMethod(
              int access, String name, String descriptor, String signature, String[] exceptions) {
            MethodVisitor out = super.visitMethod(access, name, descriptor, signature, exceptions);
            if (isLockSupport) {
              boolean unparks = name.equals("unpark") && descriptor.equals("(Ljava/lang/Thread;)V");
              return unparks
                  ? new Calls(out, Point.UNPARK, found)
                  : new AroundParks(out, name.equals("parkUntil"), found);
            }
            return switch (name) {
              case "parkOnCarrierThread" -> new Calls(out, Point.PINNED, found);
              case "afterYield" ->
                  UNMOUNTS_IN_MONITORS ? new Resubmissions(out, Point.YIELDED, found) : out;
              case "unblock" -> new Resubmissions(out, Point.UNBLOCKING, found);
              // It holds a thread back while it takes its stack, and then does what unblock could
              // not.
              case "tryGetStackTrace" -> new Resubmissions(out, null, found);
              default -> out;
            };
          }
        },
        0);
    byte[] result = writer.toByteArray();
    patched.addAll(found);
    return result;
  }

  /** Adds a call at a method's entry, if it is given a point for that. */
  private static class Calls extends MethodVisitor {
    private final @Nullable Point atEntry;
    private final Set<Point> found;

    Calls(MethodVisitor out, @Nullable Point atEntry, Set<Point> found) {
      super(Opcodes.ASM9, out);
      this.atEntry = atEntry;
      this.found = found;
    }

    @Override
    public void visitCode() {
      super.visitCode();
      if (atEntry != null) {
        callWithFirstVariable(atEntry);
      }
    }

    /** That is the argument of unpark, or the virtual thread itself. */
    final void callWithFirstVariable(Point point) {
      super.visitVarInsn(Opcodes.ALOAD, 0);
      super.visitInsn(Opcodes.LCONST_0);
      callBridge(point);
    }

    final void callBridge(Point point) {
      super.visitIntInsn(Opcodes.BIPUSH, point.ordinal());
      super.visitMethodInsn(
          Opcodes.INVOKESTATIC, JdkAccess.BRIDGE, "call", "(Ljava/lang/Thread;JI)V", false);
      found.add(point);
    }
  }

  /** Also adds a call before each place that hands a virtual thread back to its scheduler. */
  private static final class Resubmissions extends Calls {
    Resubmissions(MethodVisitor out, @Nullable Point atEntry, Set<Point> found) {
      super(out, atEntry, found);
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String name, String descriptor, boolean isInterface) {
      if (UNMOUNTS_IN_MONITORS && name.matches("(s|lazyS)ubmitRunContinuation")) {
        callWithFirstVariable(Point.RESUBMITTING);
      }
      super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
    }
  }

  /** Adds calls around each of a method's parks. */
  private static final class AroundParks extends Calls {
    private final boolean hasDeadline;

    AroundParks(MethodVisitor out, boolean hasDeadline, Set<Point> found) {
      super(out, null, found);
      this.hasDeadline = hasDeadline;
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String name, String descriptor, boolean isInterface) {
      boolean platform = owner.equals("jdk/internal/misc/Unsafe") && name.equals("park");
      boolean virtual =
          name.equals("parkVirtualThread")
              // JDK 21's
              || (owner.equals("jdk/internal/misc/VirtualThreads") && name.startsWith("park"));
      boolean wraps = platform || virtual;
      if (wraps) {
        boolean hasTimeout =
            descriptor.endsWith("J)V") && (!hasDeadline || name.equals("parkVirtualThread"));
        super.visitInsn(hasTimeout ? Opcodes.DUP2 : Opcodes.LCONST_0);
        callWithCurrentThread(virtual ? Point.BEFORE_VIRTUAL_PARK : Point.BEFORE_PARK);
      }
      super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
      if (wraps) {
        super.visitInsn(Opcodes.LCONST_0);
        callWithCurrentThread(virtual ? Point.AFTER_VIRTUAL_PARK : Point.AFTER_PARK);
      }
    }

    /** The number is on the stack already, so the thread has to go below it. */
    private void callWithCurrentThread(Point point) {
      super.visitMethodInsn(
          Opcodes.INVOKESTATIC, "java/lang/Thread", "currentThread", "()Ljava/lang/Thread;", false);
      super.visitInsn(Opcodes.DUP_X2);
      super.visitInsn(Opcodes.POP);
      callBridge(point);
    }
  }
}
