package dev.remora.streams;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.List;
import org.apache.pekko.stream.javadsl.Keep;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.stream.javadsl.Source;
import org.junit.jupiter.api.Test;

class RefFormatTest {
  record Json(RdmaSourceRef source, RdmaSinkRef sink) {}

  record Cbor(RdmaSourceRef source, RdmaSinkRef sink) {}

  private static final String STORED =
      "{\"v\":1,\"kind\":\"source\",\"origin\":\"pekko://a@b:1/c#2\"}";

  private final ObjectMapper mapper = new ObjectMapper();

  @Test
  void refsWorkAsMessagesAndInsideAUsersOwn() {
    try (Node node = Node.start("remora.limits.pinned-bytes = 1MiB")) {
      RdmaSourceRef source =
          Source.single(Node.bytes(9)).runWith(RdmaStreamRefs.sourceRef(), node.system());
      var target = RdmaStreamRefs.sinkRef().toMat(Sink.seq(), Keep.both()).run(node.system());
      RdmaSinkRef sink = target.first();
      for (Object message : List.of(source, sink, new Json(source, sink), new Cbor(source, sink))) {
        assertThat(node.carry(message, node)).isEqualTo(message).hasSameHashCodeAs(message);
      }

      Json copy = node.carry(new Json(source, sink), node);
      copy.source().getSource().to(copy.sink().getSink()).run(node.system());
      assertThat(Node.get(target.second())).containsExactly(Node.bytes(9));
    }
  }

  @Test
  void theFormatIsFixedAndLaterFieldsAreIgnored() throws IOException {
    var ref = mapper.readValue(STORED.replace("}", ",\"later\":1}"), RdmaSourceRef.class);

    assertThat(mapper.writeValueAsString(ref)).isEqualTo(STORED);
  }

  @Test
  void aNewerVersionIsRefused() {
    assertThatThrownBy(
            () -> mapper.readValue(STORED.replace("\"v\":1", "\"v\":2"), RdmaSourceRef.class))
        .hasMessageContainingAll("version 2", "upgrade");
  }

  @Test
  void aRefOfTheOtherKindIsRefused() {
    assertThatThrownBy(() -> mapper.readValue(STORED, RdmaSinkRef.class))
        .hasMessageContaining("no whole sink ref");
    assertThatThrownBy(() -> RdmaSinkRef.fromBytes(new RdmaSourceRef("a").toBytes()))
        .hasMessageContaining("no whole sink ref");
  }
}
