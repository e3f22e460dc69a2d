package dev.holdup.producer.watch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledOnOs(OS.LINUX)
class AttachCheckTest {
  /** The second takes SIGQUIT as an order to shut down, as nginx does. */
  @ParameterizedTest
  @ValueSource(strings = {":", "trap 'exit 3' QUIT"})
  void aProcessThatIsNoJvmIsRefusedAndSurvives(String setUp) throws Exception {
    // A JVM's children inherit a blocked SIGQUIT, so the shell also shows whether one is pending.
    Process shell =
        new ProcessBuilder(
                "bash", "-c", setUp + "; echo ready; read line; grep ShdPnd /proc/$$/status; true")
            .start();
    assertThat(shell.inputReader(UTF_8).readLine()).isEqualTo("ready");

    assertThatThrownBy(() -> Target.attach(shell.pid()))
        .isInstanceOf(WatchException.class)
        .hasMessageContaining("(bash) is not a JVM");

    shell.getOutputStream().close();
    assertThat(shell.inputReader(UTF_8).readLine()).matches("ShdPnd:\\s*0+");
    assertThat(shell.waitFor()).isZero();
  }

  @Test
  void aJvmThatDoesNotHandleTheSignalIsRefusedAndSurvives() throws Exception {
    try (RunningProgram program = RunningProgram.start("-Xrs", "-XX:+DisableAttachMechanism")) {
      assertThatThrownBy(() -> Target.attach(program.process().pid()))
          .hasMessageContaining("does not handle SIGQUIT");
      program.close();
      assertThat(program.process().exitValue()).isZero();
    }
  }

  @Test
  void aJvmThatForbidsAttachingGivesOneSentence() throws Exception {
    try (RunningProgram program = RunningProgram.start("-XX:+DisableAttachMechanism")) {
      assertThatThrownBy(() -> Target.attach(program.process().pid()))
          .isInstanceOf(WatchException.class)
          .hasMessageContaining("refused the attach");
    }
  }

  @Test
  void aPidThatIsNoProcessIsRefused() {
    assertThatThrownBy(() -> Target.attach(Integer.MAX_VALUE))
        .hasMessageStartingWith("there is no process 2147483647");
  }
}
