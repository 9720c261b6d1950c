package dev.remora.internal.wire;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.Nulls;
import dev.remora.RdmaBuffer;
import dev.remora.RdmaFile;
import dev.remora.RdmaOp;
import dev.remora.RdmaPolled;
import dev.remora.RdmaResult;
import dev.remora.RdmaTicket;
import dev.remora.internal.model.PathId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The body of an {@link Envelope}. Any of these may be lost, and a handshake's may come twice. */
@SuppressWarnings("ArrayRecordComponent") // The arrays are never changed or compared.
@JsonIgnoreProperties(ignoreUnknown = true)
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type", defaultImpl = Wire.Unknown.class)
@JsonSubTypes({
  @JsonSubTypes.Type(value = Wire.Connect.class, name = "connect"),
  @JsonSubTypes.Type(value = Wire.Accepted.class, name = "accepted"),
  @JsonSubTypes.Type(value = Wire.Refused.class, name = "refused"),
  @JsonSubTypes.Type(value = Wire.Hangup.class, name = "hangup"),
  @JsonSubTypes.Type(value = Wire.Fence.class, name = "fence"),
  @JsonSubTypes.Type(value = Wire.Fenced.class, name = "fenced"),
  @JsonSubTypes.Type(value = Wire.Evicted.class, name = "evicted"),
  @JsonSubTypes.Type(value = Wire.Incompatible.class, name = "incompatible"),
  @JsonSubTypes.Type(value = Wire.Hello.class, name = "hello"),
  @JsonSubTypes.Type(value = Wire.Welcome.class, name = "welcome"),
  @JsonSubTypes.Type(value = Wire.Release.class, name = "release"),
  @JsonSubTypes.Type(value = Wire.Borrow.class, name = "borrow"),
  @JsonSubTypes.Type(value = Wire.FilePiece.class, name = "file-piece"),
  @JsonSubTypes.Type(value = Wire.WithdrawFile.class, name = "withdraw-file"),
  @JsonSubTypes.Type(value = Wire.Ping.class, name = "ping"),
  @JsonSubTypes.Type(value = Wire.Pong.class, name = "pong"),
  @JsonSubTypes.Type(value = Wire.Gone.class, name = "gone"),
  @JsonSubTypes.Type(value = Wire.Run.class, name = "run"),
  @JsonSubTypes.Type(value = Wire.RunEach.class, name = "run-each"),
  @JsonSubTypes.Type(value = Wire.Ran.class, name = "ran"),
  @JsonSubTypes.Type(value = Wire.Twice.class, name = "twice"),
  @JsonSubTypes.Type(value = Wire.Broadcast.class, name = "broadcast"),
  @JsonSubTypes.Type(value = Wire.Poll.class, name = "poll"),
  @JsonSubTypes.Type(value = Wire.Polled.class, name = "polled"),
  @JsonSubTypes.Type(value = Wire.Collected.class, name = "collected")
})
public sealed interface Wire {
  /** Expects an answer, and gets {@link Gone} from the wrong incarnation. */
  sealed interface Question extends Wire {}

  /**
   * Bypasses {@link PacedMessenger}, because it advances the window or its receiver has no window.
   */
  sealed interface Unpaced extends Wire {}

  /**
   * Belongs to one attempt to connect a path. Epochs count upwards, and a later one ends the
   * earlier attempts.
   */
  sealed interface Handshake extends Wire {
    PathId path();

    long epoch();
  }

  /**
   * Asks for the target's end, and offers the {@link Protocol}'s features. It is sent again until
   * it is answered.
   *
   * @param since the initiator has given up all tries before this epoch, on every path
   * @param nic the number of the target's NIC
   */
  record Connect(
      PathId path,
      long epoch,
      String transport,
      byte[] offer,
      List<String> features,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) long since,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) int nic)
      implements Handshake, Question {}

  /**
   * The target's end is ready. {@code features} are those that both nodes have, and {@code nics}
   * names the target's NICs by their numbers.
   */
  record Accepted(
      PathId path,
      long epoch,
      byte[] answer,
      List<String> features,
      @JsonInclude(JsonInclude.Include.NON_EMPTY) @JsonSetter(nulls = Nulls.AS_EMPTY)
          List<String> nics)
      implements Handshake {}

  /**
   * A remote call or its answer that travels both over remoting and over a control channel. The
   * sender's numbers rise, and the receiver acts on each once.
   */
  record Twice(long number, Wire message) implements Question {}

  /** There will be no passive end on that transport. */
  record Refused(PathId path, long epoch, String reason) implements Handshake {}

  /** The initiator no longer needs that passive end. */
  record Hangup(PathId path, long epoch) implements Handshake {}

  /** As {@link Hangup}, and asks for a {@link Fenced}. It is sent again until it is answered. */
  record Fence(PathId path, long epoch) implements Handshake, Question {}

  /** Nothing more can land from that try or an earlier one. */
  record Fenced(PathId path, long epoch) implements Handshake {}

  /** The target has closed that passive end. */
  record Evicted(PathId path, long epoch) implements Handshake {}

  /**
   * The sender shares no version of the protocol with the receiver. Every version knows this
   * message.
   */
  record Incompatible() implements Unpaced {}

  /** A message of a newer node, which is ignored. */
  record Unknown() implements Wire {}

  /**
   * Asks whichever incarnation has an address for a {@link Welcome}. It is sent again until it is
   * answered.
   */
  record Hello(long id, byte @Nullable [] userData) implements Unpaced {}

  /** Answers {@link Hello}. The envelope says which incarnation has the address. */
  record Welcome(long id) implements Wire {}

  /** Asks the receiver to release a region that it has handed over. */
  record Release(long id, RdmaBuffer buffer) implements Question {}

  /**
   * Asks the owner of GPU memory for a window of host memory to stage through. {@link Release}
   * gives it back.
   */
  record Borrow(long id, RdmaBuffer gpu, long bytes, long leaseNanos) implements Question {}

  /** Asks a file's node to fill the target with the file's bytes from that offset. */
  record FilePiece(long id, RdmaFile file, long offset, RdmaBuffer target, long timeoutNanos)
      implements Question {}

  /** Asks a file's node to end its offer. */
  record WithdrawFile(long id, RdmaFile file) implements Question {}

  /** Asks for a {@link Pong}. The id is zero if any answer will do. */
  record Ping(long id) implements Question, Unpaced {}

  /** Answers {@link Ping}. */
  record Pong(long id) implements Unpaced {}

  /** Another incarnation has the sender's address now. */
  record Gone(long incarnation) implements Wire {}

  /** Asks the receiver to run an operation, whose timeout is the time that is left. Sent once. */
  record Run(long id, RdmaOp op) implements Question {}

  /**
   * As {@link Run}, for a batch of moves that differ from {@code op} only in their offsets, which
   * count from the starts of its two grants. The answer has no parts.
   */
  record RunEach(long id, RdmaOp op, long[] sourceOffsets, long[] targetOffsets)
      implements Question {}

  /** Answers a {@link RemoteCall}. Only the answer to a {@link Borrow} has a window. */
  record Ran(
      long id,
      RdmaResult result,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable RdmaBuffer window)
      implements Wire {}

  /**
   * Polls the receiver's own tickets.
   *
   * @param abandoned the sender's earlier polls whose answers it no longer takes
   */
  record Poll(long id, List<RdmaTicket> tickets, List<Long> abandoned) implements Question {}

  /** A message of a broadcast or a publication. */
  record Broadcast(BroadcastMessage message) implements Question {}

  /** Answers {@link Poll}. */
  record Polled(long id, RdmaPolled polled) implements Wire {}

  /** The answer to that poll has arrived, so its issuer can forget the results in it. */
  record Collected(long id) implements Wire {}
}
