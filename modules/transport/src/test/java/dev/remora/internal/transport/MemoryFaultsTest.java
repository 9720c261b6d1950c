package dev.remora.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.local.LocalLink;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.memory.MemoryFaults;
import dev.remora.internal.transport.spi.Verb;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class MemoryFaultsTest {
  private static final int CUT_OFF = 1 << 20;

  /** With a plain copy, nearly every round counts the bad one as done and throws later. */
  @Test
  void faultIsThrownBeforeTheCopyReturnsInCompiledCodeToo() throws IOException {
    MemorySegment target = Arena.ofAuto().allocate(512);
    try (var file = new MappedFile(2 * CUT_OFF)) {
      file.truncate();
      for (int round = 0; round < 30; round++) {
        int done = 0;
        for (int i = 0; i < 300_000; i++) {
          done += tryCopy(file.memory(), 0, target);
        }
        assertThat(done + tryCopy(file.memory(), CUT_OFF, target)).isEqualTo(300_000);
      }
    }
  }

  @Test
  void truncationIsFoundInCompiledCodeToo() throws IOException {
    try (var file = new MappedFile(2 * CUT_OFF)) {
      file.truncate();
      for (int round = 0; round < 30; round++) {
        int usable = 0;
        for (int i = 0; i < 300_000; i++) {
          usable += MemoryFaults.isUsable(file.memory(), 0, MappedFile.KEPT_BYTES) ? 1 : 0;
        }
        assertThat(usable).isEqualTo(300_000);
        assertThat(MemoryFaults.isUsable(file.memory(), 1, MappedFile.KEPT_BYTES)).isFalse();
      }
    }
  }

  private static int tryCopy(MemorySegment source, long offset, MemorySegment target) {
    try {
      MemoryFaults.copy(source, offset, target, 0, target.byteSize());
      return 1;
    } catch (InternalError truncated) {
      return 0;
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"FETCH_ADD", "COMPARE_SWAP"})
  void atomicOnATruncatedFileFails(Verb verb) throws IOException {
    var grants = new GrantTable();
    try (var file = new MappedFile(2 * CUT_OFF);
        var connection = new TestConnection(new LocalLink(grants))) {
      GrantRef word = grants.add(file.memory()).ref();
      file.truncate();

      connection.run(Order.atomic(verb, word, CUT_OFF, 0, 1)).assertFailed(Fault.INVALID);
    }
  }
}
