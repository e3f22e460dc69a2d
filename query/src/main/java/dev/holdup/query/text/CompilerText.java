package dev.holdup.query.text;

import dev.holdup.query.report.CompilerReport;
import java.util.List;

/** The report's section on the compiler. */
final class CompilerText {
  private static final int MAX_ROWS = 8;

  private CompilerText() {}

  static void write(Page page, CompilerReport compiler) {
    long decisions = compiler.inlined() + compiler.refused();
    if (compiler.compilations() + decisions == 0
        && compiler.failures().isEmpty()
        && compiler.deoptimizations().isEmpty()
        && compiler.codeCache().isEmpty()) {
      return;
    }
    page.heading("COMPILER");
    if (compiler.compilations() > 0) {
      page.line(
          1,
          Words.count(compiler.compilations(), "compilation")
              + " recorded, "
              + Words.time(compiler.totalNanos()));
    }
    if (decisions > 0) {
      page.line(
          1,
          "Inlining was refused in "
              + Words.number(compiler.refused())
              + " of "
              + Words.count(decisions, "decision"));
    }
    page.table(
        "times,callee refused inlining (where): why",
        compiler.refusedInlining(),
        MAX_ROWS,
        refusal ->
            List.of(
                Words.number(refusal.count()),
                refusal.callee()
                    + " (in "
                    + refusal.caller()
                    + (refusal.bytecodeIndex() < 0 ? "" : " at bytecode " + refusal.bytecodeIndex())
                    + ")"
                    + Words.after(": ", refusal.reason())));
    page.table(
        "compiled,total,methods that keep recompiling",
        compiler.recompiled(),
        MAX_ROWS,
        method ->
            List.of(
                Words.number(method.compilations()),
                Words.time(method.totalNanos()),
                method.method()
                    + Words.after(
                        "; deoptimized for ",
                        String.join(", ", method.deoptimizations().keySet()))));
    page.table(
        "times,deoptimized at",
        compiler.deoptimizations(),
        MAX_ROWS,
        row ->
            List.of(
                Words.number(row.count()),
                row.site() + Words.after(": ", Words.join(", ", row.reason(), row.action()))));
    page.table(
        "times,failed compilations",
        compiler.failures(),
        MAX_ROWS,
        failure ->
            List.of(
                Words.number(failure.count()),
                Words.join(": ", failure.method(), failure.message())));
    page.table(
        "used,peak,reserved,code cache",
        compiler.codeCache(),
        MAX_ROWS,
        heap ->
            List.of(
                Words.bytes(heap.usedBytes()),
                Words.bytes(heap.maxUsedBytes()),
                Words.bytes(heap.reservedBytes()),
                heap.name()
                    + (heap.timesFull() == null
                        ? ""
                        : ": FULL " + Words.count(heap.timesFull(), "time"))));
  }
}
