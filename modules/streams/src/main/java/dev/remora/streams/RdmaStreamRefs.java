package dev.remora.streams;

import dev.remora.internal.streams.Ends;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.stream.javadsl.Source;
import org.apache.pekko.util.ByteString;

/**
 * Makes references to streams of bytes, as Pekko's {@code StreamRefs} does. Send a ref to another
 * node, and the bytes travel there through registered memory, with back-pressure.
 *
 * <p>Elements keep their boundaries and their order, and may have any size. A ref can be used once,
 * within {@code remora.streams.subscription-timeout}. Else the stream that made it fails with a
 * {@code StreamRefSubscriptionTimeoutException}.
 */
public final class RdmaStreamRefs {
  private RdmaStreamRefs() {}

  /** A sink whose elements go to whoever runs the materialized ref's source. */
  public static Sink<ByteString, RdmaSourceRef> sourceRef() {
    return Ends.offeredSender().mapMaterializedValue(RdmaSourceRef::new);
  }

  /** A source whose elements come from whoever runs the materialized ref's sink. */
  public static Source<ByteString, RdmaSinkRef> sinkRef() {
    return Ends.offeredReceiver().mapMaterializedValue(RdmaSinkRef::new);
  }
}
