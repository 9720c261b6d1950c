package dev.remora.internal.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.verbs.core.Gid;
import dev.remora.internal.verbs.core.GidSlot;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GidFilterTest {

  private static final Map<Integer, Gid> TABLE =
      Map.of(
          4, gid(Gid.Kind.ROCE_V1, "fe80::1"),
          5, gid(Gid.Kind.ROCE_V2, "fe80::1"),
          6, gid(Gid.Kind.ROCE_V1, "10.1.2.3"),
          7, gid(Gid.Kind.ROCE_V2, "10.1.2.3"),
          9, gid(Gid.Kind.ROCE_V2, "fd00:1::3"),
          11, gid(Gid.Kind.ROCE_V2, "192.168.129.3"));

  @ParameterizedTest
  @CsvSource({
    ",,,7", "roce-v1,,,6", ",link-local,,5", "roce-v1,link-local,,4", ",,192.168.128.0/23,11",
    ",,192.168.129.3/32,11", ",,10.1.9.9/16,7", ",,FD00:1::/64,9", ",,::/0,9", ",,0.0.0.0/0,7",
    ",,192.168.128.0/24,", "infiniband,,,", "roce-v1,,fd00:1::/64,", ",site-local,,"
  })
  void bestGidThatPassesIsTaken(String type, String scope, String subnet, Integer index) {
    var filter =
        new GidFilter(
            Optional.ofNullable(type),
            Optional.ofNullable(scope),
            Optional.ofNullable(subnet).map(TestSettings::subnet));
    assertThat(filter.best(256, TABLE::get).map(GidSlot::index))
        .isEqualTo(Optional.ofNullable(index));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "10.0.0.0",
        "10.0.0.0/",
        "10.0.0.0/33",
        "10.0.0.256/8",
        "10/8",
        "::/129",
        "g::/8",
        "localhost/8",
        "10.0.0.0/8/8"
      })
  void whatIsNotCidrIsNoSubnet(String text) {
    assertThat(Subnet.parse(text)).isEmpty();
  }

  /** Loopback's is the one address that every namespace has. */
  @Test
  void podTakesItsOwnAddressFromAmongThoseOfOtherNamespaces() {
    Map<Integer, Gid> shared =
        Map.of(
            3,
            gid(Gid.Kind.ROCE_V2, "198.51.100.3"),
            6,
            gid(Gid.Kind.ROCE_V1, "127.0.0.1"),
            7,
            gid(Gid.Kind.ROCE_V2, "127.0.0.1"),
            9,
            gid(Gid.Kind.ROCE_V2, "198.51.100.9"));

    assertThat(GidFilter.ANY.best(256, shared::get).map(GidSlot::index)).contains(7);
  }

  private static Gid gid(Gid.Kind kind, String address) {
    ByteBuffer bytes = ByteBuffer.wrap(InetAddress.ofLiteral(address).getAddress());
    return bytes.capacity() == Integer.BYTES
        ? new Gid(kind, 0, 0xffff_0000_0000L | Integer.toUnsignedLong(bytes.getInt()))
        : new Gid(kind, bytes.getLong(), bytes.getLong());
  }
}
