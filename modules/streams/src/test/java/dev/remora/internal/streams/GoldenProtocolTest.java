package dev.remora.internal.streams;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.JacksonFormatContract;
import dev.remora.RdmaInternals;
import dev.remora.internal.model.Handle;
import dev.remora.internal.model.InboxId;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.transport.Golden;
import dev.remora.internal.transport.memory.GrantRef;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.apache.pekko.actor.Address;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.Test;

/** What the two ends of a stream say to each other, and what their rings hold. */
class GoldenProtocolTest extends JacksonFormatContract {
  private static final NodeId NODE = new NodeId(new Address("pekko", "s", "h", 17_355), -7);

  GoldenProtocolTest() {
    super("streams", "dev.remora.internal.streams.");
  }

  @Override
  protected List<Sample> samples() {
    var ring = RdmaInternals.buffer(new Handle(NODE, new GrantRef(1, 2, 3, 4, 50, true), 0, 50));
    return List.of(
        new Sample("with-ring", new Signal.Written(1L << 40, ring, false, null)),
        new Sample("failed", new Signal.Written(5, null, true, "why")),
        new Sample("fetched", new Signal.Fetched(6)),
        new Sample("listening", new Signal.Listening(RdmaInternals.inbox(new InboxId(NODE, 8, 9)))),
        new Sample("cancelled", new Signal.Stop(null)),
        new Sample("failed", new Signal.Stop("why")));
  }

  @Test
  void aGoldenElementIsReadAndWritten() {
    byte[] golden = new Golden("ring.txt").bytes("element");
    ByteString element = ByteString.fromString("abc");
    byte[] written = new byte[golden.length];
    var writer = new FrameWriter();

    writer.begin(element);
    writer.write(new Ring(MemorySegment.ofArray(written)), 0);

    assertThat(written).isEqualTo(golden);
    assertThat(new FrameReader().read(new Ring(MemorySegment.ofArray(golden)), golden.length))
        .isEqualTo(element);
  }
}
