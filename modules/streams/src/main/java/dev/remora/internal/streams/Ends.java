package dev.remora.internal.streams;

import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.apache.pekko.Done;
import org.apache.pekko.NotUsed;
import org.apache.pekko.stream.Inlet;
import org.apache.pekko.stream.Outlet;
import org.apache.pekko.stream.SinkShape;
import org.apache.pekko.stream.SourceShape;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.stream.javadsl.Source;
import org.apache.pekko.util.ByteString;
import org.jspecify.annotations.Nullable;

/**
 * The four kinds of end. An offered end materializes its actor path, from which its partner is
 * made.
 */
public final class Ends {
  private Ends() {}

  public static Sink<ByteString, String> offeredSender() {
    return sender(null, End::path);
  }

  public static Source<ByteString, String> offeredReceiver() {
    return receiver(null, End::path);
  }

  public static Sink<ByteString, CompletionStage<Done>> senderTo(String origin) {
    return sender(origin, Sender::done);
  }

  public static Source<ByteString, NotUsed> receiverFrom(String origin) {
    return receiver(origin, _ -> NotUsed.notUsed());
  }

  private static <M> Sink<ByteString, M> sender(
      @Nullable String origin, Function<Sender, M> value) {
    SinkShape<ByteString> shape = SinkShape.of(Inlet.create("RdmaSender.in"));
    return Sink.fromGraph(
            new EndStage<>(
                shape, (it, materializer) -> new Sender(it, materializer, origin), value))
        .named("rdmaSender");
  }

  private static <M> Source<ByteString, M> receiver(
      @Nullable String origin, Function<Receiver, M> value) {
    SourceShape<ByteString> shape = SourceShape.of(Outlet.create("RdmaReceiver.out"));
    return Source.fromGraph(
            new EndStage<>(
                shape, (it, materializer) -> new Receiver(it, materializer, origin), value))
        .named("rdmaReceiver");
  }
}
