package dev.remora;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.cbor.databind.CBORMapper;
import com.typesafe.config.ConfigFactory;
import dev.remora.RdmaResult.Completed;
import dev.remora.RdmaResult.Failed;
import dev.remora.RdmaResult.Outcome;
import dev.remora.RdmaResult.Reason;
import dev.remora.internal.model.Action;
import dev.remora.internal.model.FileId;
import dev.remora.internal.model.Handle;
import dev.remora.internal.model.InboxId;
import dev.remora.internal.model.NodeId;
import dev.remora.internal.model.PathId;
import dev.remora.internal.model.Publication;
import dev.remora.internal.model.Ticket;
import dev.remora.internal.transport.Golden;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.wire.BroadcastMessage;
import dev.remora.internal.wire.Envelope;
import dev.remora.internal.wire.Wire;
import dev.remora.internal.wire.WireSerializer;
import java.io.IOException;
import java.io.NotSerializableException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.testkit.typed.javadsl.ActorTestKit;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.serialization.SerializationExtension;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The values that users mail and store, and what managers say to each other. */
class GoldenMessagesTest extends JacksonFormatContract {
  private static final NodeId NODE = new NodeId(new Address("pekko", "s", "h", 17_355), -7);
  private static final RdmaBuffer SOURCE =
      new RdmaBuffer(new Handle(NODE, new GrantRef(1, 2, 3, 4, 50, true), 6, 7));
  private static final RdmaBuffer TARGET =
      new RdmaBuffer(new Handle(NODE, new GrantRef(8, 9, 10, 11, 120, false), 13, 14));
  private static final RdmaInbox INBOX = new RdmaInbox(new InboxId(NODE, Long.MAX_VALUE, 15));
  private static final RdmaOp.Put PUT = RdmaOp.put(SOURCE, TARGET);
  private static final RdmaOp SIGNAL = RdmaOp.signal(INBOX, 0);
  private static final Completed COMPLETED =
      new Completed(16, 1L << 40, "shm", 0, List.of(), false);
  private static final RdmaTicket TICKET = ticket(17);
  private static final RdmaPolled POLLED =
      new RdmaPolled(Map.of(TICKET, COMPLETED), List.of(ticket(18)), List.of(ticket(19)));

  private static final Publication PUBLICATION = Publication.of(NODE, -20, 5L << 30);

  private static final RdmaFile FILE = new RdmaFile(new FileId(NODE, -21, 5L << 30));

  GoldenMessagesTest() {
    super("actors", "dev.remora.");
  }

  @Override
  protected List<Sample> samples() {
    return Stream.of(values(), operations(), results(), requests(), envelopes())
        .flatMap(List::stream)
        .toList();
  }

  @Test
  void everyKindOfOperationHasASample() {
    assertThat(operations())
        .<Class<?>>map(it -> ((RdmaOp) it.value()).action.getClass())
        .containsAll(leavesOf(Action.class).toList());
  }

  @Test
  void everyMessageOfTheManagersHasASample() {
    assertThat(envelopes())
        .<Class<?>>map(it -> ((Envelope) it.value()).body().getClass())
        .containsAll(leavesOf(Wire.class).toList());
  }

  @Test
  void messageOfTheFirstProtocolIsRefusedWithTheFix() {
    byte[] connect = new Golden("actors.cbor.txt").bytes("protocol-1/connect");

    assertThatThrownBy(
            () ->
                SerializationExtension.get(system)
                    .deserialize(connect, SERIALIZER_ID, Envelope.class.getName())
                    .get())
        .hasMessageContainingAll("Remora 0.1.0 speaks versions 1 to 1", "run the same Remora");
  }

  @ParameterizedTest
  @ValueSource(strings = {"gzip", "lz4"})
  void valueThatTheFirstReleaseStoredCompressedIsRead(String algorithm) {
    var first =
        ActorTestKit.create(
            ConfigFactory.parseString(
                """
                pekko.actor.serialization-bindings."dev.remora.RdmaOp" = jackson-cbor
                pekko.serialization.jackson.compression { algorithm = %s, compress-larger-than = 0 }
                """
                    .formatted(algorithm)));
    RdmaOp batch = RdmaOp.batch(Collections.nCopies(100, PUT));
    byte[] stored = SerializationExtension.get(first.system()).serialize(batch).get();
    first.shutdownTestKit();

    assertThat(stored.length).isLessThan(batch.toBytes().length / 10);
    assertThat(
            SerializationExtension.get(system)
                .deserialize(stored, SERIALIZER_ID, batch.getClass().getName())
                .get())
        .isEqualTo(batch);
  }

  @ParameterizedTest
  @ValueSource(strings = {"java.lang.String", "dev.remora.RegionOptions", "dev.remora.Later"})
  void manifestOfNoBoundValueIsRefused(String manifest) {
    byte[] emptyText = {0x60};

    assertThatThrownBy(
            () ->
                SerializationExtension.get(system)
                    .deserialize(emptyText, SERIALIZER_ID, manifest)
                    .get())
        .isInstanceOf(NotSerializableException.class);
  }

  @Test
  void bytesOfAnotherTypeAreRefused() {
    assertThatThrownBy(() -> RdmaTicket.fromBytes(INBOX.toBytes()))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll("RdmaTicket.toBytes()", "another type");
  }

  @Test
  void messageOfALaterKindIsReadAsUnknown() throws IOException {
    assertThat(readChanged(3, body -> body.put("type", "later")).body())
        .isEqualTo(new Wire.Unknown());
  }

  @Test
  void unreadableBodyIsPassedOverOnlyIfItsSenderSharesNoVersion() throws IOException {
    Consumer<ObjectNode> change = body -> body.putArray("path");

    assertThat(readChanged(4, change))
        .extracting(Envelope::from, Envelope::oldest)
        .containsExactly(NODE, 4);
    assertThatThrownBy(() -> readChanged(3, change)).isInstanceOf(UncheckedIOException.class);
  }

  /** Reads a connect of a node that speaks the versions from {@code oldest} to 4. */
  private Envelope readChanged(int oldest, Consumer<ObjectNode> change) throws IOException {
    var cbor = new CBORMapper();
    var envelope =
        (ObjectNode) cbor.readTree(new Golden("actors.cbor.txt").bytes("envelope/connect"));
    change.accept(envelope.put("oldest", oldest).put("newest", 4).withObjectProperty("body"));
    return (Envelope)
        SerializationExtension.get(system)
            .deserialize(cbor.writeValueAsBytes(envelope), WireSerializer.ID, "envelope")
            .get();
  }

  @Override
  protected List<Sample> migrated() {
    return requests().stream()
        .map(
            it ->
                new Sample(
                    it.label(),
                    it.value(),
                    "dev.remora.internal.value.Request$" + it.value().getClass().getSimpleName()))
        .toList();
  }

  private static List<Sample> values() {
    return List.of(
        new Sample("slice", SOURCE),
        new Sample("inbox", INBOX),
        new Sample("ticket", TICKET),
        new Sample("publication", new RdmaPublication(PUBLICATION)),
        new Sample("file", FILE),
        new Sample("polled", POLLED));
  }

  private static List<Sample> operations() {
    return List.of(
        new Sample("put", PUT),
        new Sample(
            "tag-and-timeout", PUT.withTag(Long.MIN_VALUE).withTimeout(Duration.ofSeconds(5, 1))),
        new Sample("notifying", PUT.notifying(INBOX, 0)),
        new Sample("gather", RdmaOp.put(List.of(SOURCE, TARGET), TARGET).notifying(INBOX, -1)),
        new Sample("get", RdmaOp.get(SOURCE, TARGET)),
        new Sample("scatter", RdmaOp.get(SOURCE, List.of(TARGET))),
        new Sample("rows", RdmaOp.getRows(SOURCE, new long[] {1, 1L << 40}, 3, TARGET)),
        new Sample(
            "placed-rows", RdmaOp.getRows(SOURCE, new long[] {1}, 2, TARGET, new long[] {3})),
        new Sample("broadcast", RdmaOp.broadcast(SOURCE, List.of(TARGET, TARGET))),
        new Sample("copy", RdmaOp.copy(SOURCE, TARGET)),
        new Sample("fetch-add", RdmaOp.fetchAdd(TARGET, -1)),
        new Sample("compare-swap", RdmaOp.compareSwap(TARGET, 1, 2)),
        new Sample("send", RdmaOp.send(SOURCE, INBOX)),
        new Sample("immediate", RdmaOp.send(SOURCE, INBOX).withImmediate(-2)),
        new Sample("signal", SIGNAL),
        new Sample("await", RdmaOp.awaitArrivals(INBOX, 3)),
        new Sample("batch", RdmaOp.batch(List.of(SIGNAL))),
        new Sample("sequence", RdmaOp.sequence(List.of(RdmaOp.batch(List.of()), SIGNAL))));
  }

  private static List<Sample> results() {
    List<Sample> all = new ArrayList<>();
    all.add(new Sample("transfer", COMPLETED));
    all.add(new Sample("atomic", new Completed(1, 8, "verbs", -3, List.of(), false)));
    all.add(new Sample("staged-parts", new Completed(2, 3, "mixed", 0, List.of(COMPLETED), true)));
    all.add(
        new Sample(
            "unknown-with-parts",
            new Failed(4, Reason.TIMEOUT, Outcome.UNKNOWN, "\"é\"\n", List.of(COMPLETED))));
    for (Reason reason : Reason.values()) {
      all.add(
          new Sample(reason.name(), new Failed(5, reason, Outcome.NOT_APPLIED, "why", List.of())));
    }
    return all;
  }

  private List<Sample> requests() {
    ActorSystem<Void> typed = Adapter.toTyped(system);
    return List.of(
        new Sample("run", RdmaManager.run(SIGNAL, typed.deadLetters()), "run"),
        new Sample("submit", RdmaManager.submit(SIGNAL, typed.deadLetters()), "submit"),
        new Sample("poll", RdmaManager.poll(List.of(TICKET), typed.deadLetters()), "poll"));
  }

  private static List<Sample> envelopes() {
    byte[] bytes = {-1, 0, 1};
    return List.of(
        envelope(
            "connect",
            new Wire.Connect(PathId.between(3, 4), 2, "tcp", bytes, List.of("stripes"), 0, 0)),
        envelope("accepted", new Wire.Accepted(PathId.ofStripe(1), 2, bytes, List.of(), List.of())),
        envelope(
            "connect-nic", new Wire.Connect(PathId.ofRail(1), 2, "verbs", bytes, List.of(), 1, 3)),
        envelope(
            "accepted-nics",
            new Wire.Accepted(PathId.MAIN, 2, bytes, List.of(), List.of("a", "b"))),
        envelope("twice", new Wire.Twice(12, new Wire.Run(10, SIGNAL))),
        envelope("refused", new Wire.Refused(PathId.MESSAGES, 2, "why")),
        envelope("hangup", new Wire.Hangup(PathId.OWN_NIC, 2)),
        envelope("fence", new Wire.Fence(PathId.ofRail(1), 2)),
        envelope("fenced", new Wire.Fenced(PathId.ofRail(1), 2)),
        envelope("evicted", new Wire.Evicted(PathId.MAIN, 2)),
        envelope("incompatible", new Wire.Incompatible()),
        envelope("unknown", new Wire.Unknown()),
        envelope("hello", new Wire.Hello(4, null)),
        envelope("hello-with-data", new Wire.Hello(4, bytes)),
        envelope("welcome", new Wire.Welcome(4)),
        envelope("release", new Wire.Release(5, SOURCE)),
        envelope("borrow", new Wire.Borrow(6, SOURCE, 7, 8)),
        envelope("file-piece", new Wire.FilePiece(1, FILE, 1L << 32, TARGET, 2)),
        envelope("withdraw-file", new Wire.WithdrawFile(1, FILE)),
        envelope("ping", new Wire.Ping(1)),
        envelope("pong", new Wire.Pong(1)),
        envelope("run-each", new Wire.RunEach(10, PUT, new long[] {1, 2}, new long[] {3, 4})),
        envelope(
            "broadcast-invite",
            new Wire.Broadcast(new BroadcastMessage.Invite(PUBLICATION, 1, TARGET, 2))),
        envelope(
            "broadcast-report",
            new Wire.Broadcast(
                new BroadcastMessage.Report(
                    1, 2, 3, BroadcastMessage.Stage.ENDED, 4, List.of(5L), COMPLETED))),
        envelope(
            "broadcast-have",
            new Wire.Broadcast(new BroadcastMessage.Have(1, 2, 3, new int[] {-4, 5}, SOURCE))),
        envelope("gone", new Wire.Gone(9)),
        envelope("run", new Wire.Run(10, SIGNAL)),
        envelope("ran", new Wire.Ran(10, COMPLETED, null)),
        envelope("ran-with-window", new Wire.Ran(6, COMPLETED, TARGET)),
        envelope("poll", new Wire.Poll(11, List.of(TICKET), List.of(10L))),
        envelope("polled", new Wire.Polled(11, POLLED)),
        envelope("collected", new Wire.Collected(11)));
  }

  private static Sample envelope(String label, Wire body) {
    return new Sample(
        label, new Envelope(3, 3, NODE, Long.MIN_VALUE, body, true, false), "envelope");
  }

  private static RdmaTicket ticket(long number) {
    return new RdmaTicket(new Ticket(NODE, number, -number));
  }
}
