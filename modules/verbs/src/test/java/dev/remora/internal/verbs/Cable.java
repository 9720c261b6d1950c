package dev.remora.internal.verbs;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Lays a virtual cable between the Soft-RoCE devices rxe_near and rxe_far, for each test. */
public final class Cable implements BeforeEachCallback, AfterEachCallback {
  /** One end, and the faults of the packets that leave it. */
  enum End {
    NEAR("near", 1),
    FAR("far", 2);

    private final String link;
    private final int host;

    End(String link, int host) {
      this.link = link;
      this.host = host;
    }

    /**
     * Keeps packets waiting for the other end's MAC address, until {@link #letGo}. Their sender
     * must stay open till then: on Linux 6.1, destroying it stalls and can crash the guest's
     * kernel.
     */
    void hold() {
      Programs.shell(
          """
          %s
          echo 8 >/proc/sys/net/ipv4/conf/%s/arp_ignore
          echo 1000 >/proc/sys/net/ipv4/neigh/%3$s/mcast_solicit
          ip neigh flush dev %3$s
          """
              .formatted(other().learnAddress(), other().link, link));
    }

    void awaitHeldPacket() {
      soon().until(() -> Programs.shell("ip -4 neigh show dev " + link).contains("INCOMPLETE"));
    }

    void letGo() {
      Programs.shell(learnAddress());
    }

    private String learnAddress() {
      return "ip neigh replace 203.0.113.%d lladdr 02:00:00:00:00:0%1$d dev %s"
          .formatted(other().host, link);
    }

    private End other() {
      return this == NEAR ? FAR : NEAR;
    }
  }

  private boolean laid;

  /** Waits with patience for an emulated machine. */
  public static ConditionFactory soon() {
    return await().pollInSameThread().atMost(Duration.ofMinutes(1));
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    Programs.requireGuest();
    laid = true;
    // Both addresses are this machine's, so the kernel must be told to take them from a cable.
    Programs.shell(
        """
        ip -batch - <<END
        link add near mtu 9000 type veth peer name far mtu 9000
        link set near address 02:00:00:00:00:01
        link set far address 02:00:00:00:00:02
        address add 203.0.113.1/24 dev near
        address add 203.0.113.2/24 dev far
        link set near up
        link set far up
        END
        for link in all near far; do
          echo 1 >/proc/sys/net/ipv4/conf/$link/accept_local
          echo 0 >/proc/sys/net/ipv4/conf/$link/rp_filter
        done
        rdma link add rxe_near type rxe netdev near
        rdma link add rxe_far type rxe netdev far
        """);
  }

  @Override
  public void afterEach(ExtensionContext context) {
    if (laid) {
      Programs.shell("rdma link delete rxe_near; rdma link delete rxe_far; ip link delete near");
    }
  }
}
