package dev.holdup.agent;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.SimpleRemapper;

/** What a real JDK cannot be made to do. The integration tests run the agent in real ones. */
class HooksTest {
  @Test
  void aHookGoesOffWhenAPrivateNameOfTheJdkHasChanged() throws IOException {
    assertThat(wakersWithUnsafeCalled("jdk/internal/misc/Unsafe").problem()).isEmpty();
    assertThat(wakersWithUnsafeCalled("jdk/internal/misc/Renamed").problem())
        .isEqualTo("it cannot find the call of Unsafe.park in LockSupport in this JDK");
  }

  @Test
  void aFullTableRefusesAParkAndKeepsTheOthers() {
    ParkTable table = new ParkTable(0);
    List<Park> parks =
        Stream.generate(() -> new Park(new Thread(() -> {}), Park.Awaited.LOCK, false, 0))
            .limit(17)
            .toList();
    List<Park> kept = parks.stream().filter(table::add).toList();

    assertThat(kept).isEqualTo(parks.subList(0, 16));
    assertThat(table.remove(parks.get(3).thread)).isSameAs(parks.get(3));
    assertThat(table.find(parks.get(3).thread)).isNull();
    assertThat(table.find(parks.get(15).thread)).isSameAs(parks.get(15));
    assertThat(table.add(parks.get(16))).isTrue();
  }

  private static Hook wakersWithUnsafeCalled(String name) throws IOException {
    ClassReader lockSupport = new ClassReader(LockSupport.class.getName());
    ClassWriter renamed = new ClassWriter(0);
    lockSupport.accept(
        new ClassRemapper(
            renamed, new SimpleRemapper(Opcodes.ASM9, "jdk/internal/misc/Unsafe", name)),
        0);
    Patcher patcher = new Patcher();
    patcher.transform(null, lockSupport.getClassName(), null, null, renamed.toByteArray());
    Parks parks =
        new Parks(
            blocker -> null,
            new PoolWorkers(blocker -> null),
            new WaitSums(new Hook("sums")),
            nanos -> false,
            nanos -> nanos);
    parks.wakers.turnOffUnlessPatchedBy(patcher);
    return parks.wakers;
  }
}
