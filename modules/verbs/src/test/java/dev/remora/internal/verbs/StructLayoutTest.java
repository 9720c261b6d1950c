package dev.remora.internal.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.os.Errno;
import dev.remora.internal.verbs.raw.Constants;
import dev.remora.internal.verbs.raw.Struct;
import dev.remora.internal.verbs.raw.VerbsContextTail;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Has the C compiler check all that the raw package declares. It finds that by reflection. {@link
 * Mlx5LayoutTest} has the part that is mlx5's.
 */
class StructLayoutTest {
  private static final String HEADERS =
      """
      #include <errno.h>
      #include <infiniband/efadv.h>
      #include <infiniband/verbs.h>
      #define AT(member) offsetof(struct verbs_context, member)
      #define VERBS_CONTEXT_TAIL (AT(context) - AT(create_qp_ex))
      """;

  @Test
  void everySizeOffsetAndConstantMatchesTheHeaders(@TempDir Path folder) throws Exception {
    var claims =
        new LayoutClaims()
            .addPackageOf(Struct.class, name -> !Mlx5LayoutTest.covers(name))
            .add(Errno.class)
            .add(VerbsContextTail.class);
    assertThat(claims.expressions())
        .contains(
            "IBV_QP_STATE",
            "VERBS_CONTEXT_TAIL",
            "offsetof(struct efadv_device_attr, max_rdma_size)",
            "offsetof(struct ibv_qp_ex, wr_complete)",
            "ENOMEM",
            "IBV_EVENT_DEVICE_FATAL",
            "offsetof(struct ibv_async_event, element.port_num)",
            "offsetof(struct ibv_send_wr, wr.rdma.rkey)",
            "sizeof(struct ibv_recv_wr)",
            "IBV_WC_WITH_IMM");

    claims.check(HEADERS + whatOldHeadersLack(), folder);
  }

  /**
   * rdma-core 44 lacks one constant, which then goes unchecked. Set CPATH to check newer headers.
   */
  private static String whatOldHeadersLack() {
    StandIns.requireHeaders();
    String name = "EFADV_DEVICE_ATTR_CAPS_RDMA_WRITE";
    // It is an enum's member, which #ifndef cannot see.
    String header = Programs.shell("echo '#include <infiniband/efadv.h>' | gcc -E -");
    return header.contains(name)
        ? ""
        : "#define %s %d\n".formatted(name, Constants.EFADV_DEVICE_ATTR_CAPS_RDMA_WRITE);
  }
}
