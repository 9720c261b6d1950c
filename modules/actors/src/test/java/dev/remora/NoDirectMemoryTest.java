package dev.remora;

import static dev.remora.Results.filled;
import static dev.remora.Results.get;
import static dev.remora.Results.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.RdmaResult.Reason;
import dev.remora.internal.transport.DirectMemory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.apache.pekko.actor.testkit.typed.javadsl.ActorTestKit;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A node that cannot get the memory for the channel to its own inboxes. */
class NoDirectMemoryTest {
  @Test
  void sendIsRefusedWithTheFixPinsNothingAndWorksLater(@TempDir Path folder)
      throws IOException, InterruptedException {
    Path output = folder.resolve("output");
    Process child =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                DirectMemory.LIMIT,
                "--enable-native-access=ALL-UNNAMED",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Child.class.getName())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      boolean ended = child.waitFor(Results.PATIENCE.toSeconds(), TimeUnit.SECONDS);
      assertThat(ended && child.exitValue() == 0).as("%s", Files.readString(output)).isTrue();
    } finally {
      child.destroyForcibly();
    }
  }

  static final class Child {
    private Child() {}

    public static void main(String[] args) {
      ActorTestKit kit = ActorTestKit.create();
      try {
        send(Rdma.get(kit.system()), kit.createTestProbe());
      } finally {
        kit.shutdownTestKit();
      }
    }

    private static void send(Rdma rdma, TestProbe<RdmaArrival> receiver) {
      RdmaInbox inbox = get(rdma.openInbox(InboxOptions.defaults().withSlots(1), receiver.ref()));
      RdmaRegion source = filled(rdma, 100, 1);

      try (var _ = DirectMemory.exhaust()) {
        assertThat(refusal(rdma.run(RdmaOp.send(source.buffer(), inbox)), Reason.OUT_OF_MEMORY))
            .contains("raise -XX:MaxDirectMemorySize");
      }

      // A pin that the refused send had kept would hold up this release.
      get(source.release());
      get(rdma.run(RdmaOp.signal(inbox, 7)));
      assertThat(receiver.receiveMessage(Results.PATIENCE).immediate()).hasValue(7);
    }
  }
}
