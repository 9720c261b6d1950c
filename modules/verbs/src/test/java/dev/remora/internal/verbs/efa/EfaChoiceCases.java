package dev.remora.internal.verbs.efa;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.remora.internal.transport.TestConnection;
import dev.remora.internal.transport.TestNode;
import dev.remora.internal.verbs.ChannelPair;
import dev.remora.internal.verbs.QpType;
import dev.remora.internal.verbs.TestSettings;
import dev.remora.internal.verbs.core.Nic;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which devices and peers get SRD queue pairs. {@link EfaTest} runs it. */
class EfaChoiceCases {
  @ParameterizedTest
  @CsvSource({"efa_0,AUTO,true", "efa_0,EFA,true", "rc_0,AUTO,false"})
  void efaDevicesAndNoOthersGetSrd(String device, QpType type, boolean srd) {
    try (TestNode node = new TestSettings().device(device).qpType(type).node()) {
      assertThat(node.device().transport()).isEqualTo("verbs");
      assertThat(node.device().description().endsWith("EFA SRD")).isEqualTo(srd);
    }
  }

  /** A transport that is missing at the start is never offered to a peer. */
  @ParameterizedTest
  @CsvSource({
    "efa_nowrite,AUTO,efa_nowrite lacks RDMA write,current efa driver",
    "efa_nowrite,EFA,efa_nowrite lacks RDMA write,another transport",
    "efa_noread,AUTO,efa_noread lacks RDMA read,instance type",
    "efa_0,STANDARD,efa_0 is an EFA device,qp-type = auto",
    "rc_0,EFA,rc_0 is no EFA device,qp-type = auto"
  })
  void deviceThatCannotServeIsMissingWithCauseAndFix(
      String device, QpType type, String cause, String fix) {
    assertThat(new TestSettings().device(device).qpType(type).missingReason()).contains(cause, fix);
  }

  @ParameterizedTest
  @CsvSource({
    "efa_0,rc_0,the peer's verbs use EFA and this node's use reliable connections",
    "rc_0,efa_0,the peer's verbs use reliable connections and this node's use EFA",
    "efa_0,efa_blocked,security group"
  })
  void peersThatCannotTalkSayWhy(String from, String to, String why) {
    try (TestNode near = new TestSettings().device(from).node();
        TestNode far = new TestSettings().device(to).node()) {
      assertThatThrownBy(() -> new TestConnection(near.device(), far.device()))
          .hasMessageContaining(why);
      assertThatThrownBy(() -> new ChannelPair(near.device(), far.device()))
          .hasMessageContaining(why);
    }
  }

  @Test
  void deviceThatHasNoQueuePairLeftSaysWhatTakesThem() {
    try (Nic nic = new TestSettings().device("efa_1").nic()) {
      var connector = new SrdConnector(nic, EfaLimits.of(nic));
      List<SrdEnd> ends = new ArrayList<>();
      assertThatThrownBy(
              () -> {
                while (true) {
                  ends.add(connector.newEnd(new SrdEnd.Size(1, 1, 1)));
                }
              })
          .hasMessageContainingAll("256 queue pairs", "four for each peer");
      ends.forEach(SrdEnd::close);
    }
  }
}
