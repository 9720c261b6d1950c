package dev.remora.internal.streams;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaOp;
import org.apache.pekko.stream.Materializer;
import org.apache.pekko.stream.Outlet;
import org.apache.pekko.stream.SourceShape;
import org.apache.pekko.stream.SubscriptionWithCancelException;
import org.apache.pekko.stream.stage.OutHandler;
import org.apache.pekko.util.ByteString;
import org.jspecify.annotations.Nullable;

/** The end that gets the sender's bytes, one transfer at a time, and emits the elements. */
final class Receiver extends End implements OutHandler {
  /** This end's ring, and the handles to both. */
  private record Rings(Ring ring, RdmaBuffer own, RdmaBuffer senders) {}

  private final Outlet<ByteString> out;
  private final FrameReader reader = new FrameReader();
  private @Nullable Rings rings;
  private Signal.@Nullable Written last;
  private @Nullable String cancelFailure;
  private long written;
  private long fetched;
  private boolean fetching;

  Receiver(SourceShape<ByteString> shape, Materializer materializer, @Nullable String origin) {
    super(shape, materializer, origin, new Signal.Fetched(0));
    out = shape.out();
    setHandler(out, this);
  }

  @Override
  public void onPull() {
    advance();
  }

  @Override
  public void onDownstreamFinish(Throwable cause) {
    if (!(cause instanceof SubscriptionWithCancelException.NonFailureCancellation)) {
      cancelFailure = Signal.describe(cause);
    }
    // Without a partner yet, the cancellation goes to whoever uses the ref later.
    if (line.partner() != null) {
      cancelSender();
    }
  }

  @Override
  void onSignal(Signal signal) {
    if (isClosed(out)) {
      cancelSender();
    } else if (signal instanceof Signal.Written news) {
      onWritten(news);
    } else {
      lose("does not send; the ref is damaged");
    }
  }

  @Override
  void onPosition(long position) {
    written = Math.max(written, position);
    advance();
  }

  private void cancelSender() {
    hangUp(cancelFailure);
    completeStage();
  }

  private void onWritten(Signal.Written news) {
    if (news.last()) {
      last = news;
    }
    RdmaBuffer senders = news.ring();
    if (senders != null) {
      allocateOnce(
          senders.size(),
          region -> {
            rings = new Rings(new Ring(region.segment()), region.buffer(), senders);
            advance();
          });
    }
    onPosition(news.position());
  }

  private void advance() {
    if (rings != null) {
      ByteString element;
      try {
        element = isAvailable(out) ? reader.read(rings.ring(), fetched) : null;
      } catch (FrameReader.TooLarge e) {
        abort(e);
        return;
      }
      if (element != null) {
        push(out, element);
      }
      fetch(rings);
    }
    if (last != null && fetched == last.position()) {
      // The sender need not wait for a slow downstream to take what is here already.
      hangUp(null);
      if (reader.position() == fetched) {
        end(last.failure());
      }
    }
  }

  private void end(@Nullable String failure) {
    if (failure == null) {
      completeStage();
    } else {
      lose("failed: " + failure);
    }
  }

  private void fetch(Rings from) {
    Ring ring = from.ring();
    int wanted = ring.contiguous(fetched, written - fetched);
    long room = ring.capacity() - (fetched - reader.position());
    // Waiting for room for a batch keeps a slow downstream from causing one transfer for each
    // element.
    if (fetching || wanted == 0 || room < Math.min(wanted, ring.batchBytes())) {
      return;
    }
    int offset = ring.offsetOf(fetched);
    // Half a ring at most, so that the sender can fill the other half meanwhile.
    long length = Math.min(Math.min(wanted, room), ring.capacity() / 2);
    long reached = fetched + length;
    RdmaOp get =
        RdmaOp.get(from.senders().slice(offset, length), from.own().slice(offset, length))
            .withTimeout(settings.peerTimeout());
    fetching = true;
    listenIfLong(ring, fetched);
    // Sent from the get's thread, since this stage's thread may be busy downstream.
    var said = rdma.run(get).thenRun(() -> line.advance(new Signal.Fetched(reached), reached));
    whenDone(
        said,
        _ -> {
          fetching = false;
          fetched = reached;
          advance();
        });
  }
}
