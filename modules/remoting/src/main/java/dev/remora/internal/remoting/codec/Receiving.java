package dev.remora.internal.remoting.codec;

import dev.remora.Rdma;
import dev.remora.RdmaBuffer;
import dev.remora.internal.remoting.lane.Incoming;
import dev.remora.internal.remoting.lane.Ingress;
import dev.remora.internal.remoting.lane.Name;
import dev.remora.internal.remoting.lane.Payload;
import dev.remora.internal.remoting.pekko.Artery;
import dev.remora.internal.remoting.pekko.Instruments;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.apache.pekko.Done;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.apache.pekko.util.ByteString;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.util.control.NonFatal;

/** The steps of one peer's messages between a lane and their actors. Thread-safe. */
public final class Receiving implements Ingress {
  private static final Logger LOG = LoggerFactory.getLogger(Receiving.class);

  // As in Artery: the first message to a remotely deployed actor may overtake its creation.
  private static final Duration CREATION_INTERVAL = Duration.ofMillis(50);
  private static final int CREATION_TRIES = 20;
  private static final int REMEMBERED_MISSING = 100;

  /** What all of a node's peers share. */
  public record Shared(
      ExtendedActorSystem system,
      Artery artery,
      Codec codec,
      Instruments instruments,
      Executor executor,
      int maxBytes,
      Duration stallTimeout) {}

  private final Shared node;
  private final Artery.Origin origin;

  /** The waits for remotely deployed actors. One that has ended in vain is not repeated. */
  private final Map<String, CompletableFuture<Done>> creations = new ConcurrentHashMap<>();

  public Receiving(Shared node, Artery.Origin origin) {
    this.node = node;
    this.origin = origin;
  }

  @Override
  public int maxPayloadBytes() {
    return node.maxBytes;
  }

  @Override
  public int maxMetadataBytes() {
    return Instruments.MAX_METADATA_BYTES;
  }

  @Override
  public Executor executor() {
    return node.executor;
  }

  @Override
  public @Nullable CompletableFuture<?> awaitRecipient(Name recipient) {
    if (recipient.actor != null
        || !recipient.text.contains("/remote/")
        || !Artery.isUndeployed(resolve(recipient))) {
      return null;
    }
    if (creations.size() >= REMEMBERED_MISSING) {
      creations.clear();
    }
    var fresh = new CompletableFuture<Done>();
    CompletableFuture<Done> known = creations.putIfAbsent(recipient.text, fresh);
    if (known == null) {
      awaitCreation(recipient, fresh, CREATION_TRIES);
    }
    return known == null ? fresh : known.isDone() ? null : known;
  }

  @Override
  public CompletableFuture<?> fetch(byte[] handle, byte[] payload, int at, int bytes) {
    return CompletableFuture.completedFuture(handle)
        .thenCompose(it -> read(RdmaBuffer.fromBytes(it), bytes))
        // A read needs the default dispatcher, which the application may have blocked.
        .orTimeout(node.stallTimeout.toNanos(), TimeUnit.NANOSECONDS)
        .thenAcceptAsync(piece -> piece.asByteBuffer().get(payload, at, bytes), node.executor)
        .whenComplete(
            (_, failure) -> {
              if (failure != null) {
                LOG.info(
                    "Failed to get a piece of a message from [{}], which sends it another way: {}",
                    origin.address(),
                    String.valueOf(failure.getCause()));
              }
            });
  }

  @Override
  public void deliver(Incoming incoming) {
    Payload payload = incoming.payload();
    try {
      long start = node.instruments.nanoTime();
      Object message = node.codec.deserialize(payload);
      long nanos = node.instruments.nanoTime() - start;
      ActorRef recipient = resolve(incoming.recipient());
      ActorRef sender = incoming.sender() == null ? null : resolve(incoming.sender());
      node.instruments.onReceive(
          origin, message, sender, recipient, incoming.metadata(), payload.bytes().length, nanos);
      origin.dispatch(message, sender, recipient);
    } catch (Throwable e) {
      LOG.error(
          "Failed to deserialize message from [{}] with serializer id [{}] and manifest [{}].",
          origin.address(),
          payload.serializer(),
          payload.manifest(),
          e);
      // A heap that is too small for one message must not end the JVM.
      if (e instanceof Error fatal && !NonFatal.apply(e) && !(e instanceof OutOfMemoryError)) {
        throw fatal;
      }
    }
  }

  @Override
  public void onNoMemory(Name recipient, int bytes) {
    LOG.error(
        "Dropping a message of {} bytes from [{}] to [{}], because the heap has no room for it."
            + " Raise -Xmx, or lower remora.remoting.max-message-size.",
        bytes,
        origin.address(),
        recipient.text);
  }

  private CompletionStage<ByteString> read(RdmaBuffer piece, int bytes) {
    if (!piece.owner().equals(origin.address()) || piece.size() != bytes) {
      throw new IllegalArgumentException(piece + " is not " + bytes + " bytes of that node");
    }
    return Rdma.get(node.system).read(piece);
  }

  private ActorRef resolve(Name name) {
    ActorRef actor = name.actor;
    if (actor == null) {
      actor = node.artery.resolve(name.text);
      // A path without a UID may name another actor the next time.
      if (name.text.indexOf('#') >= 0 && !Artery.isMissing(actor)) {
        name.actor = actor;
      }
    }
    return actor;
  }

  private void awaitCreation(Name recipient, CompletableFuture<Done> done, int triesLeft) {
    if (triesLeft == 0 || !Artery.isMissing(resolve(recipient))) {
      done.complete(Done.done());
      return;
    }
    Runnable again = () -> awaitCreation(recipient, done, triesLeft - 1);
    node.system.scheduler().scheduleOnce(CREATION_INTERVAL, again, node.system.dispatcher());
  }
}
