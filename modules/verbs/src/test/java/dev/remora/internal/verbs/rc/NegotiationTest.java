package dev.remora.internal.verbs.rc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.verbs.core.Gid;
import dev.remora.internal.verbs.core.GidSlot;
import dev.remora.internal.verbs.core.Mtu;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NegotiationTest {
  private static final Gid IPV4 = roce("192.0.2.1");
  private static final Gid IPV6 = roce("2001:db8::1");
  private static final Gid LINK_LOCAL = roce("fe80::1");
  private static final Gid VERSION_1 = new Gid(Gid.Kind.ROCE_V1, IPV4.high(), IPV4.low());
  private static final Gid INFINIBAND = new Gid(Gid.Kind.INFINIBAND, LINK_LOCAL.high(), 7);

  @Test
  void bothEndsTakeTheSmallerOfEachLimit() {
    var one = new Endpoint(IPV4, 0, true, 1, 2, 4096, 4, 1L << 31);
    var other = new Endpoint(IPV4, 0, true, 3, 4, 1024, 16, 1 << 23);

    assertThat(Agreement.between(one, other))
        .isEqualTo(Agreement.between(other, one))
        .isEqualTo(new Agreement(true, 1024, 4, 1 << 23));
  }

  @Test
  void infinibandGoesByLidUnlessOneEndNeedsItsGid() {
    Endpoint plain = endpoint(INFINIBAND, false);

    assertThat(Agreement.between(plain, plain).routed()).isFalse();
    assertThat(Agreement.between(plain, endpoint(INFINIBAND, true)).routed()).isTrue();
  }

  @Test
  void portsOfDifferentProtocolsAreRefused() {
    for (Gid other : List.of(IPV6, VERSION_1, INFINIBAND)) {
      assertThatThrownBy(() -> Agreement.between(endpoint(IPV4, true), endpoint(other, true)))
          .isInstanceOf(TransportException.class)
          .hasMessageContainingAll("192.0.2.1 (RoCE v2)", other.toString());
    }
  }

  @Test
  void largestValuesSurviveTheWire() {
    var endpoint =
        new Endpoint(INFINIBAND, 0xbfff, true, 0xffffff, 0xfffffe, 4096, 255, 0xffffffffL);

    assertThat(read(write(endpoint))).isEqualTo(endpoint);
  }

  @Test
  void otherVersionsAndLengthsAreRefused() {
    byte[] bytes = write(endpoint(IPV4, true));
    for (int length : new int[] {0, 1, bytes.length - 1, bytes.length + 1}) {
      assertThatThrownBy(() -> read(Arrays.copyOf(bytes, length)))
          .isInstanceOf(TransportException.class)
          .hasMessageContaining(length + " bytes");
    }
    bytes[0] = 2;
    assertThatThrownBy(() -> read(bytes)).hasMessageContaining("version 2");
  }

  @ParameterizedTest
  @CsvSource({
    "16777216,0,256,1,1",
    "1,-1,256,1,1",
    "1,0,1500,1,1",
    "1,0,8192,1,1",
    "1,0,256,0,1",
    "1,0,256,1,0"
  })
  void valuesOutOfRangeAreRefused(int queuePair, int psn, int mtu, int reads, long message) {
    byte[] bytes = write(new Endpoint(IPV4, 0, true, queuePair, psn, mtu, reads, message));

    assertThatThrownBy(() -> read(bytes))
        .isInstanceOf(TransportException.class)
        .hasMessageContaining("malformed");
  }

  @ParameterizedTest
  @CsvSource({"256,256", "1024,1024", "1500,1024", "4096,4096", "9000,4096"})
  void mtuIsRoundedDown(int bound, int expected) {
    assertThat(Mtu.bytes(Mtu.code(bound))).isEqualTo(expected);
  }

  @Test
  void gidsAreTakenInOrderOfReach() {
    List<Gid> bestFirst =
        List.of(
            roce("10.0.0.1"),
            IPV6,
            roce("fec0::1"),
            roce("169.254.0.1"),
            LINK_LOCAL,
            roce("127.0.0.1"),
            VERSION_1);

    assertThat(bestFirst.reversed().stream().sorted(Gid.PREFERENCE))
        .containsExactlyElementsOf(bestFirst);
  }

  @ParameterizedTest
  @ValueSource(ints = {7, 11})
  void usableGidIsFoundBehindEmptySlots(int index) {
    Map<Integer, Gid> table = Map.of(0, LINK_LOCAL, index - 1, VERSION_1, index, IPV4, 20, IPV4);

    assertThat(GidSlot.best(1024, table::get, _ -> true)).contains(new GidSlot(index, IPV4));
  }

  @Test
  void emptyTableHasNoGid() {
    assertThat(GidSlot.best(16, _ -> null, _ -> true)).isEmpty();
  }

  private static Endpoint endpoint(Gid gid, boolean routed) {
    return new Endpoint(gid, 5, routed, 17, 0, 4096, 16, 1 << 30);
  }

  private static Gid roce(String address) {
    ByteBuffer bytes = ByteBuffer.wrap(InetAddress.ofLiteral(address).getAddress());
    return bytes.capacity() == Integer.BYTES
        ? new Gid(Gid.Kind.ROCE_V2, 0, 0xffff_0000_0000L | Integer.toUnsignedLong(bytes.getInt()))
        : new Gid(Gid.Kind.ROCE_V2, bytes.getLong(), bytes.getLong());
  }

  private static byte[] write(Endpoint endpoint) {
    return Endpoint.toHandshake(List.of(endpoint));
  }

  private static Endpoint read(byte[] bytes) {
    return Endpoint.fromHandshake(bytes, 1).getFirst();
  }
}
