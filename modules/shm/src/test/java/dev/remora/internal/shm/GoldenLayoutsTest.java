package dev.remora.internal.shm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.shm.control.ControlFile;
import dev.remora.internal.shm.control.GrantEntries;
import dev.remora.internal.shm.control.Header;
import dev.remora.internal.shm.control.Lane;
import dev.remora.internal.shm.control.SlabEntries;
import dev.remora.internal.shm.ring.RingFile;
import dev.remora.internal.transport.Golden;
import dev.remora.internal.transport.local.FrameRing;
import java.lang.foreign.StructLayout;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Processes of two releases may map each other's files. */
class GoldenLayoutsTest {
  private static final Golden GOLDEN = new Golden("layouts.txt");

  static Stream<Arguments> layouts() {
    return Stream.of(
        Arguments.of("control-file", ControlFile.LAYOUT),
        Arguments.of("header", Header.LAYOUT),
        Arguments.of("lane", Lane.LAYOUT),
        Arguments.of("slab", SlabEntries.LAYOUT),
        Arguments.of("grant", GrantEntries.LAYOUT),
        Arguments.of("ring", FrameRing.LAYOUT),
        Arguments.of("ring-file", RingFile.LAYOUT));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("layouts")
  void eachFieldKeepsItsPlace(String name, StructLayout layout) {
    Stream<String> fields =
        layout.memberLayouts().stream().map(it -> it.name().orElse("-") + ":" + it.byteSize());

    assertThat(fields.collect(Collectors.joining(" "))).isEqualTo(GOLDEN.text(name));
  }
}
