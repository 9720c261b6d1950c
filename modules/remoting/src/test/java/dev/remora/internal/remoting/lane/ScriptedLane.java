package dev.remora.internal.remoting.lane;

import static org.assertj.core.api.Assertions.assertThat;

import dev.remora.internal.transport.local.LocalChannel;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.apache.pekko.actor.ActorPath;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.RootActorPath;

/**
 * Both ends of a lane over a channel in memory. The test pumps them, and runs the receiver's other
 * thread.
 */
final class ScriptedLane implements Egress, Ingress, LaneWriter.Listener {
  static final int LIMIT = 32 << 20;

  final Outbox outbox;
  final List<Incoming> delivered = new ArrayList<>();
  final List<Outgoing> tooLarge = new ArrayList<>();
  final Deque<Runnable> offloaded = new ArrayDeque<>();
  final ScriptedLender lender = new ScriptedLender(offloaded::add);
  Function<Outgoing, byte[]> metadata = _ -> new byte[0];
  LocalChannel.Ends ends;
  Session session;
  LaneWriter writer;
  LaneReader reader;
  private Leftovers leftovers;
  private long nowNanos;

  ScriptedLane() {
    this(new Outbox(new QueueBudget(1L << 30)));
  }

  ScriptedLane(Outbox outbox) {
    this.outbox = outbox;
    connect(1);
  }

  static ActorRef actor(String name) {
    ActorPath path = new RootActorPath(new Address("pekko", "test", "host", 1), "/").child(name);
    return new ActorRef() {
      @Override
      public ActorPath path() {
        return path;
      }

      @Override
      public void $bang(Object message, ActorRef sender) {
        throw new UnsupportedOperationException();
      }

      @Override
      @SuppressWarnings("deprecation")
      public boolean isTerminated() {
        return false;
      }
    };
  }

  /** A message whose manifest is its number, and whose bytes follow from that. "*" is any actor. */
  static Outgoing message(String to, int number, int size) {
    var payload = new Payload(7, Integer.toString(number), number % 2 == 0, bytes(number, size));
    return new Outgoing(
        number,
        number % 3 == 0 ? null : actor("from-" + number),
        actor(to),
        to.equals("*") ? null : to,
        payload,
        0);
  }

  static byte[] bytes(int seed, int size) {
    byte[] bytes = new byte[size];
    for (int i = 0; i < size; i += 61) {
      bytes[i] = (byte) (seed + i / 61 + 1);
    }
    return bytes;
  }

  void send(String to, int number, int size) {
    assertThat(outbox.offer(message(to, number, size))).isEqualTo(Outbox.Admission.QUEUED);
  }

  List<Integer> numbers() {
    return delivered.stream().map(it -> Integer.valueOf(it.payload().manifest())).toList();
  }

  int pumpWriter() {
    writer.beforeSleep();
    return writer.pump(nowNanos++);
  }

  int pumpReader() {
    reader.beforeSleep();
    return reader.pump(nowNanos++);
  }

  /** Pumps both ends until nothing happens. What is offloaded stays so. */
  void pump() {
    for (int idle = 0; idle < 2; ) {
      idle = pumpWriter() + pumpReader() == 0 ? idle + 1 : 0;
    }
  }

  void runOffloaded() {
    while (!offloaded.isEmpty()) {
      offloaded.remove().run();
    }
  }

  void settle() {
    do {
      runOffloaded();
      pump();
    } while (!offloaded.isEmpty());
    assertThat(writer.failure()).isNull();
    assertThat(reader.failure()).isNull();
  }

  /** Cuts the channel, and goes on as a route does. */
  void replace() {
    writer.close("cut");
    CompletableFuture<Long> count = session.fence();
    reader.close("cut");
    runOffloaded();
    assertThat(count).isDone();
    leftovers.settle(outbox, count.join());
    connect(session.id + 1);
  }

  private void connect(long id) {
    ends = LocalChannel.open();
    session = new Session(id, this);
    reader = new LaneReader(ends.receiver(), () -> session, () -> {});
    writer = new LaneWriter(id, LIMIT, outbox, this, lender, this, () -> {});
    writer.attach(ends.sender());
    pump();
  }

  @Override
  public void onReady(String transport) {
    writer.open();
  }

  @Override
  public void onEnded(String why, Leftovers left) {
    leftovers = left;
  }

  @Override
  public String pathOf(ActorRef actor) {
    return actor.path().name();
  }

  @Override
  public byte[] onSend(Outgoing message, String transport) {
    return metadata.apply(message);
  }

  @Override
  public void onTooLarge(Outgoing message, int limit) {
    tooLarge.add(message);
  }

  @Override
  public int maxPayloadBytes() {
    return LIMIT;
  }

  @Override
  public int maxMetadataBytes() {
    return 100_000;
  }

  @Override
  public Executor executor() {
    return offloaded::add;
  }

  @Override
  public CompletableFuture<?> awaitRecipient(Name recipient) {
    return null;
  }

  @Override
  public CompletableFuture<?> fetch(byte[] handle, byte[] payload, int at, int bytes) {
    return lender.fetch(handle, payload, at, bytes);
  }

  @Override
  public void deliver(Incoming message) {
    delivered.add(message);
  }

  @Override
  public void onNoMemory(Name recipient, int bytes) {
    throw new AssertionError("no memory for " + bytes);
  }
}
