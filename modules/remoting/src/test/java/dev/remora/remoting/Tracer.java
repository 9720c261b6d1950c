package dev.remora.remoting;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.remote.artery.RemoteInstrument;
import org.jspecify.annotations.Nullable;

/** A user's remote instrument, which gives each {@link Numbered} message a trace id. */
public final class Tracer extends RemoteInstrument {
  static final String SETTINGS =
      "pekko.remote.artery.advanced.instruments += \"" + Tracer.class.getName() + "\"\n";

  /** Only the messages of this stream are traced. */
  static final long STREAM = 77;

  /** The calls for each message, by its number. */
  static final Map<Long, List<String>> CALLS = new ConcurrentHashMap<>();

  static final AtomicLong HEARTBEAT_REPLIES = new AtomicLong();

  @Override
  public byte identifier() {
    return 9;
  }

  @Override
  public void remoteWriteMetadata(
      ActorRef recipient, Object message, ActorRef sender, ByteBuffer buffer) {
    if (message instanceof Numbered it && it.stream() == STREAM) {
      buffer.putLong(1000 + it.number());
      note(it, "write");
    }
  }

  @Override
  public void remoteMessageSent(
      ActorRef recipient, Object message, ActorRef sender, int size, long time) {
    note(message, "sent to " + nameOf(recipient));
  }

  @Override
  public void remoteReadMetadata(
      ActorRef recipient, Object message, ActorRef sender, ByteBuffer buffer) {
    note(message, "read " + buffer.getLong());
  }

  @Override
  public void remoteMessageReceived(
      ActorRef recipient, Object message, ActorRef sender, int size, long time) {
    note(message, "received from " + nameOf(sender));
    if (message.getClass().getName().endsWith("HeartbeatRsp")) {
      HEARTBEAT_REPLIES.incrementAndGet();
    }
  }

  private static String nameOf(@Nullable ActorRef actor) {
    return actor == null ? "nobody" : actor.path().name();
  }

  private static void note(Object message, String call) {
    if (message instanceof Numbered it && it.stream() == STREAM) {
      CALLS.computeIfAbsent(it.number(), _ -> new CopyOnWriteArrayList<>()).add(call);
    }
  }
}
