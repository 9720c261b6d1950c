package dev.remora.internal.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.TestConnection;
import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.spi.Verb;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Choice of devices and GIDs, on the two ends of a virtual cable. */
@Tag("verbs")
@ExtendWith(Cable.class)
class TwoNicsTest {

  @Test
  void otherDevicesAreOpenedBesideTheMainOne() {
    var settings =
        new TestSettings()
            .device("rxe_far")
            .otherDevices(List.of("absent0", "rxe_near", "rxe_far"));
    Nics nics = Nics.open(settings.build(), _ -> "0000:3B:00.0");
    try {
      assertThat(nics.names()).containsExactly("rxe_far", "rxe_near");
      assertThat(nics.others().getFirst().description()).contains("203.0.113.1");
      assertThat(nics.numberOf("rxe_near")).isOne();
      assertThat(nics.leftOut()).singleElement().asString().contains("named absent0");
    } finally {
      nics.closeAll();
    }
    // A veth link claims 10 Gbit/s, and the link below rxe0 claims nothing.
    assertThat(NicChoice.of(new TestSettings().build(), _ -> "").device())
        .isIn("rxe_near", "rxe_far");
    assertThat(
            NicChoice.of(new TestSettings().gidFilter(within("203.0.113.2/32")).build(), _ -> ""))
        .isEqualTo(new NicChoice("rxe_far", 1, Optional.of(1)));
  }

  @Test
  void eachNodeFindsItsOwnGidBehindEmptySlots() {
    moveGid("near", 7, "198.51.100.1");
    moveGid("far", 11, "198.51.100.2");
    try (TestNode near = new TestSettings().device("rxe_near").node();
        TestNode far = new TestSettings().device("rxe_far").node();
        var connection = new TestConnection(near.device(), far.device())) {
      assertThat(near.device().description()).contains("GID 7 = 198.51.100.1");
      assertThat(far.device().description()).contains("GID 11 = 198.51.100.2");
      Grant source = near.allocate(8192);
      Grant target = far.allocate(8192);
      Bytes.fill(source.memory(), 1);
      connection.run(Verb.WRITE, source, target.ref()).assertCompleted();
      Bytes.assertSame(target.memory(), source.memory());
    }
    assertThat(new TestSettings().device("rxe_far").gidIndex(7).missingReason())
        .contains("no GID at index 7", "11 = 198.51.100.2 (RoCE v2) global");
    assertThat(new TestSettings().device("rxe_far").gidFilter(within("10.0.0.0/8")).missingReason())
        .contains("no GID with gid-subnet = 10.0.0.0/8", "0 = fe80:", "11 = 198.51.100.2");
  }

  private static GidFilter within(String subnet) {
    return new GidFilter(
        Optional.empty(), Optional.empty(), Optional.of(TestSettings.subnet(subnet)));
  }

  /** Leaves a link with one IPv4 address, in that slot of its GID table. */
  private static void moveGid(String link, int index, String address) {
    String fillers =
        IntStream.range(2, index)
            .mapToObj(slot -> "address add 10.%d.0.%d/32 dev %s\n".formatted(index, slot, link))
            .collect(Collectors.joining());
    Programs.shell(
        """
        ip -batch - <<END
        %saddress add %s/24 dev %s
        %saddress flush dev %3$s to 203.0.113.0/24
        END
        """
            .formatted(fillers, address, link, fillers.replace(" add ", " delete ")));
    // The kernel updates the table some time after an address has changed.
    Cable.soon()
        .until(
            () ->
                Programs.shell("cat /sys/class/infiniband/rxe_" + link + "/ports/1/gids/1")
                    .matches("[0:]+"));
  }
}
