package dev.remora.internal.verbs.rc;

import static dev.remora.internal.verbs.raw.Constants.IBV_WC_SUCCESS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.Prerequisite;
import dev.remora.internal.verbs.Cable;
import dev.remora.internal.verbs.Programs;
import dev.remora.internal.verbs.TestSettings;
import dev.remora.internal.verbs.channel.ChannelQueues;
import dev.remora.internal.verbs.core.CompletionQueue;
import dev.remora.internal.verbs.core.Gid;
import dev.remora.internal.verbs.core.Nic;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HexFormat;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Plays the server to rdma-core's {@code ibv_rc_pingpong}. It uses the queues of a channel, without
 * its packet format.
 */
@Tag("verbs")
class PingPongTest {
  private static final int ROUNDS = 20;
  private static final int BYTES = 3000;
  private static final int MTU = 1024;
  private static final int ADDRESS_BYTES = 52;

  @Test
  void exchangesMessagesWithIbvRcPingpong() throws Exception {
    Programs.requireGuest();
    Prerequisite.require(
        !Programs.shell("command -v ibv_rc_pingpong || true").isEmpty(),
        "ibverbs-utils is not installed");
    try (Nic nic = new TestSettings().nic();
        var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      var end = new RcChannelEnd(nic);
      Process client = startClient(nic, server);
      try {
        play(shakeHands(server, end));

        assertThat(client.waitFor(1, TimeUnit.MINUTES)).isTrue();
        String output = new String(client.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(client.exitValue()).as(output).isZero();
        assertThat(output).contains(2 * ROUNDS * BYTES + " bytes in");

      } finally {
        client.destroyForcibly();
        end.close();
      }
    }
  }

  /** The client starts with a pattern of its own, and from then on sends what it last got. */
  private static void play(ChannelQueues queues) {
    MemorySegment in = queues.region().memory().asSlice(0, BYTES);
    MemorySegment out = queues.region().memory().asSlice(BYTES, BYTES).fill((byte) 0x7b);
    CompletionQueue completions = queues.watched().completions();
    int[] completed = {0};
    for (int round = 0; round < ROUNDS; round++) {
      int due = 2 * round + 1;
      Cable.soon()
          .pollInterval(Duration.ofMillis(5))
          .until(
              () -> {
                for (int i = 0, count = completions.poll(); i < count; i++, completed[0]++) {
                  assertThat(completions.status(i)).isEqualTo(IBV_WC_SUCCESS);
                }
                return completed[0] == due;
              });
      Bytes.assertSame(in, out);
      assertThat(queues.receives().post(0, 0, BYTES)).isZero();
      Bytes.fill(out, round);
      assertThat(queues.sends().post(1, BYTES, BYTES, round)).isZero();
    }
  }

  private static Process startClient(Nic nic, ServerSocket server) throws IOException {
    String command =
        "ibv_rc_pingpong --events -d %s -g %d -m %d -s %d -n %d -p %d %s"
            .formatted(
                nic.context().name(),
                nic.port().address().slot().index(),
                MTU,
                BYTES,
                ROUNDS,
                server.getLocalPort(),
                server.getInetAddress().getHostAddress());
    return new ProcessBuilder(command.split(" ", -1)).redirectErrorStream(true).start();
  }

  /** Each side writes LID:QPN:PSN:GID in hexadecimal and a zero byte; the client then says done. */
  private static ChannelQueues shakeHands(ServerSocket server, RcChannelEnd end)
      throws IOException {
    server.setSoTimeout(60_000);
    try (Socket socket = server.accept()) {
      socket.setSoTimeout(60_000);
      String[] theirs =
          new String(socket.getInputStream().readNBytes(ADDRESS_BYTES), StandardCharsets.US_ASCII)
              .trim()
              .split(":", -1);
      Endpoint own = end.endpoint();
      ByteBuffer gid = ByteBuffer.wrap(HexFormat.of().parseHex(theirs[3]));
      ChannelQueues connected =
          end.connect(
              new Endpoint(
                  new Gid(own.gid().kind(), gid.getLong(), gid.getLong()),
                  Integer.parseInt(theirs[0], 16),
                  true,
                  Integer.parseInt(theirs[1], 16),
                  Integer.parseInt(theirs[2], 16),
                  MTU,
                  1,
                  BYTES));
      assertThat(connected.receives().post(0, 0, BYTES)).isZero();
      String ours =
          "%04x:%06x:%06x:%s\0"
              .formatted(
                  own.lid(),
                  own.queuePair(),
                  own.psn(),
                  HexFormat.of().formatHex(own.gid().toBytes()));
      socket.getOutputStream().write(ours.getBytes(StandardCharsets.US_ASCII));
      assertThat(socket.getInputStream().readAllBytes())
          .asString(StandardCharsets.US_ASCII)
          .isEqualTo("done\0");
      return connected;
    }
  }
}
