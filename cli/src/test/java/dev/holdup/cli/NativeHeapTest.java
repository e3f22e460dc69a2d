package dev.holdup.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

class NativeHeapTest {
  @Test
  @EnabledOnOs(value = OS.LINUX, disabledReason = "only Linux's JVM can trim")
  void theJvmTakesTheCommand() {
    assertThat(NativeHeap.trim()).get().asString().contains("Trim native heap");
  }
}
