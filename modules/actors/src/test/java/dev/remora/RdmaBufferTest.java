package dev.remora;

import static dev.remora.SerializationTest.BUFFER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class RdmaBufferTest {
  @Property(seed = "1", tries = 200)
  void sliceSurvivesItsBytes(
      @ForAll @LongRange(max = 2L << 30) long offset,
      @ForAll @LongRange(max = 3L << 30) long size) {
    RdmaBuffer copy = RdmaBuffer.fromBytes(BUFFER.slice(offset, size).toBytes());
    assertThat(copy).isEqualTo(BUFFER.slice(offset, size));
    assertThat(copy.addr()).isEqualTo(BUFFER.addr() + offset);
    assertThat(copy.size()).isEqualTo(size);
    assertThat(copy.rkey()).isEqualTo(-9);
    assertThat(copy.isReadOnly()).isTrue();
    assertThat(copy.owner()).hasToString("pekko://shop@[::1]:65000");
  }

  @Test
  void everyFlippedBitAndEveryCutIsRefused() {
    byte[] good = BUFFER.toBytes();
    for (int bit = 0; bit < good.length * 8; bit++) {
      byte[] flipped = good.clone();
      flipped[bit / 8] ^= (byte) (1 << (bit % 8));
      for (byte[] bad : List.of(flipped, Arrays.copyOf(good, bit / 8))) {
        assertThatThrownBy(() -> RdmaBuffer.fromBytes(bad))
            .isInstanceOf(IllegalArgumentException.class)
            .hasMessageContaining(bad.length + " bytes");
      }
    }
  }

  @Property(seed = "1", tries = 2000)
  void anyEditBehindARightChecksumIsRefusedOrSound(
      @ForAll @IntRange(max = 90) int at,
      @ForAll @Size(max = 9) byte[] edit,
      @ForAll @IntRange(min = -6, max = 2) int longer) {
    byte[] good = BUFFER.toBytes();
    byte[] body = Arrays.copyOf(good, good.length - 4 + longer);
    int start = Math.min(at, body.length);
    System.arraycopy(edit, 0, body, start, Math.min(edit.length, body.length - start));
    HandleFuzzer.fuzzerTestOneInput(body);
  }

  @Test
  void timeoutMustBePositive() {
    assertThatThrownBy(() -> RdmaOp.put(BUFFER, BUFFER).withTimeout(Duration.ZERO))
        .hasMessageContaining("PT0S");
  }
}
