package dev.remora.internal.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.Bytes;
import dev.remora.internal.transport.Inlet;
import dev.remora.internal.transport.Order;
import dev.remora.internal.transport.Prerequisite;
import dev.remora.internal.transport.TestConnection;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.message.Receive;
import dev.remora.internal.transport.message.ReceiveQueue;
import dev.remora.internal.verbs.core.Gid;
import dev.remora.internal.verbs.core.Nic;
import dev.remora.internal.verbs.core.QueuePair;
import dev.remora.internal.verbs.core.Undo;
import dev.remora.internal.verbs.core.WatchedQueue;
import dev.remora.internal.verbs.rc.ConnectedQueuePair;
import dev.remora.internal.verbs.rc.Endpoint;
import dev.remora.internal.verbs.rc.LinkQueues;
import dev.remora.internal.verbs.rc.RcLink;
import dev.remora.internal.verbs.rc.UnconnectedQueuePair;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Plays the server to rdma-core's {@code ibv_rc_pingpong}. That has one queue pair for both ways,
 * so here a link sends on the queue pair of an inlet's end.
 */
@Tag("verbs")
class PingPongTest {
  private static final int ROUNDS = 20;
  private static final int BYTES = 3000;
  private static final int MTU = 1024;
  private static final int ADDRESS_BYTES = 52;

  private final GrantTable grants = new GrantTable();
  private final List<String> failures = new ArrayList<>();
  private final ReceiveQueue receives = new ReceiveQueue(BYTES, failures::add);
  private final Deque<Integer> lengths = new ArrayDeque<>();

  @Test
  void exchangesMessagesWithIbvRcPingpong() throws Exception {
    Programs.requireGuest();
    Prerequisite.require(
        !Programs.shell("command -v ibv_rc_pingpong || true").isEmpty(),
        "ibverbs-utils is not installed");
    try (Nic nic = new TestSettings().nic();
        var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        var undo = new Undo()) {
      WatchedQueue sends = WatchedQueue.create(nic, nic.queueDepth(), undo);
      VerbsInlet inlet = undo.add(new VerbsInlet(nic, receives));
      var in = new Receive(grant(nic), 0, true);
      receives.post(in);
      QueuePair queuePair =
          inlet
              .add(sends.completions(), nic.linkShape(), (_, length, _) -> lengths.add(length))
              .queuePair();
      LinkQueues queues = LinkQueues.around(queuePair, sends, nic, undo);
      Process client = startClient(nic, server);
      try (var sender =
          new TestConnection(
              new RcLink(
                  nic,
                  queues,
                  shakeHands(server, new UnconnectedQueuePair(queuePair, nic, 0)),
                  BYTES))) {
        play(inlet, in, sender, grant(nic));

        assertThat(client.waitFor(1, TimeUnit.MINUTES)).isTrue();
        String output = new String(client.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(client.exitValue()).as(output).isZero();
        assertThat(output).contains(2 * ROUNDS * BYTES + " bytes in");
        assertThat(failures).isEmpty();
      } finally {
        client.destroyForcibly();
      }
    }
  }

  /** The client starts with a pattern of its own, and from then on sends what it last got. */
  private void play(Inlet inlet, Receive in, TestConnection sender, Grant out) {
    out.memory().fill((byte) 0x7b);
    for (int round = 0; round < ROUNDS; round++) {
      Cable.soon()
          .pollInterval(Duration.ofMillis(5))
          .until(() -> inlet.progress() == 0 && !lengths.isEmpty());
      assertThat(lengths.remove()).isEqualTo(BYTES);
      Bytes.assertSame(in.grant().memory(), out.memory());
      receives.post(in);
      Bytes.fill(out.memory(), round);
      sender.run(Order.send(out, 0, BYTES)).assertCompleted();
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
  private static ConnectedQueuePair shakeHands(ServerSocket server, UnconnectedQueuePair queuePair)
      throws IOException {
    server.setSoTimeout(60_000);
    try (Socket socket = server.accept()) {
      socket.setSoTimeout(60_000);
      String[] theirs =
          new String(socket.getInputStream().readNBytes(ADDRESS_BYTES), StandardCharsets.US_ASCII)
              .trim()
              .split(":", -1);
      Endpoint own = queuePair.endpoint();
      ByteBuffer gid = ByteBuffer.wrap(HexFormat.of().parseHex(theirs[3]));
      ConnectedQueuePair connected =
          queuePair.connect(
              new Endpoint(
                  new Gid(own.gid().kind(), gid.getLong(), gid.getLong()),
                  Integer.parseInt(theirs[0], 16),
                  true,
                  Integer.parseInt(theirs[1], 16),
                  Integer.parseInt(theirs[2], 16),
                  MTU,
                  1,
                  BYTES));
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

  private Grant grant(Nic nic) {
    Grant grant = grants.add(Arena.ofAuto().allocate(BYTES));
    nic.registrations().add(grant);
    return grant;
  }
}
