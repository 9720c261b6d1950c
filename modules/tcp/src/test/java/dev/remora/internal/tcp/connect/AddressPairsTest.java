package dev.remora.internal.tcp.connect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetAddress;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AddressPairsTest {
  @ParameterizedTest
  @CsvSource({
    "'', '', main>main",
    "10.1.0.1 10.2.0.1, 10.2.0.2 10.1.0.2, main>main 10.1.0.1>10.1.0.2 10.2.0.1>10.2.0.2",
    "10.1.0.1 10.1.1.1, 10.1.0.2, main>main 10.1.0.1>10.1.0.2 10.1.1.1>10.1.0.2",
    "10.1.0.1, '', main>main 10.1.0.1>main",
    "'', 10.1.0.2, main>main main>10.1.0.2",
    "fd00::1 10.1.0.1, 10.1.0.2, main>main 10.1.0.1>10.1.0.2",
  })
  void theNearestAddressesOfOneFamilyGoTogether(String initiator, String target, String pairs) {
    assertThat(AddressPairs.of(parse(initiator), parse(target)))
        .map(it -> show(it.initiator()) + ">" + show(it.target()))
        .containsExactly(pairs.split(" "));
  }

  @Test
  void aRailOfferFollowsAnOfferWithoutChangingIt() {
    var offer = new Offer(true, false);
    var rail = new RailOffer(2, parse("10.1.0.1 fd00::1"), 1);
    byte[] bytes = rail.appendTo(offer.toBytes());

    assertThat(Offer.fromBytes(bytes)).isEqualTo(offer);
    assertThat(RailOffer.after(offer, bytes)).isEqualTo(rail);
    assertThatThrownBy(() -> RailOffer.after(offer, Arrays.copyOf(bytes, bytes.length - 1)))
        .hasMessageContaining("damaged");
  }

  private static List<InetAddress> parse(String addresses) {
    return Stream.of(addresses.split(" "))
        .filter(it -> !it.isEmpty())
        .map(InetAddress::ofLiteral)
        .toList();
  }

  private static String show(InetAddress address) {
    return address == null ? "main" : address.getHostAddress();
  }
}
