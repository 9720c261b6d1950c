package dev.remora.internal.streams;

import static java.util.Objects.requireNonNull;

import dev.remora.RdmaBuffer;
import dev.remora.RdmaRegion;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.Done;
import org.apache.pekko.stream.AbruptStageTerminationException;
import org.apache.pekko.stream.Inlet;
import org.apache.pekko.stream.Materializer;
import org.apache.pekko.stream.SinkShape;
import org.apache.pekko.stream.stage.InHandler;
import org.apache.pekko.util.ByteString;
import org.jspecify.annotations.Nullable;

/** The end that takes elements from its upstream, and keeps them until they have been fetched. */
final class Sender extends End implements InHandler {
  /** Bounds the delay of a trickle when the receiver's answers are slow to be handled. */
  private static final long LONGEST_BATCH_NANOS = 1_000_000;

  private final Inlet<ByteString> in;
  private final CompletableFuture<Done> done = new CompletableFuture<>();
  private final FrameWriter writer = new FrameWriter();
  private @Nullable Ring ring;
  private @Nullable RdmaBuffer handle;
  private @Nullable Throwable upstreamFailure;
  private boolean accepted;
  private long fetched;
  private long told;
  private long toldNanos;
  private boolean toldLast;

  Sender(SinkShape<ByteString> shape, Materializer materializer, @Nullable String origin) {
    super(shape, materializer, origin, new Signal.Written(0, null, false, null));
    in = shape.in();
    setHandler(in, this);
  }

  CompletionStage<Done> done() {
    return done.minimalCompletionStage();
  }

  @Override
  public void onPush() {
    writer.begin(grab(in));
    allocateOnce(settings.ringBytes(), this::onAllocated);
    advance();
  }

  @Override
  public void onUpstreamFinish() {
    advance();
  }

  @Override
  public void onUpstreamFailure(Throwable cause) {
    upstreamFailure = cause;
    advance();
  }

  @Override
  void onSignal(Signal signal) {
    switch (signal) {
      case Signal.Fetched(long position) -> onPosition(position);
      case Signal.Stop _ -> {
        if (upstreamFailure != null) {
          abort(upstreamFailure);
        } else {
          hangUp(null);
          done.complete(Done.done());
          completeStage();
        }
      }
      default -> lose("sends too; the ref is damaged");
    }
  }

  @Override
  void onPosition(long position) {
    accepted = true;
    fetched = Math.max(fetched, position);
    advance();
  }

  @Override
  void onFailure(Throwable cause) {
    done.completeExceptionally(upstreamFailure == null ? cause : upstreamFailure);
  }

  @Override
  public void postStop() {
    super.postStop();
    if (!done.isDone()) {
      onFailure(new AbruptStageTerminationException(this));
    }
  }

  private void onAllocated(RdmaRegion region) {
    ring = new Ring(region.segment());
    handle = region.buffer();
    advance();
  }

  private void advance() {
    if (ring != null) {
      writer.write(ring, fetched);
      listenIfLong(ring, fetched);
    }
    tell();
    // An end that may yet be refused must not take elements that it would lose.
    if (accepted && writer.isIdle() && !isClosed(in) && !hasBeenPulled(in)) {
      pull(in);
    }
  }

  /**
   * Sends the position: at once if the receiver has nothing left to fetch, otherwise in batches.
   */
  private void tell() {
    long position = writer.position();
    boolean last = isClosed(in) && writer.isIdle();
    if (position == told && last == toldLast) {
      return;
    }
    String failure = last && upstreamFailure != null ? Signal.describe(upstreamFailure) : null;
    var signal = new Signal.Written(position, fetched == 0 ? handle : null, last, failure);
    long now = System.nanoTime();
    if (last
        || fetched >= told
        || position - told >= requireNonNull(ring).batchBytes()
        || now - toldNanos >= LONGEST_BATCH_NANOS) {
      if (last) {
        line.say(signal);
      } else {
        line.advance(signal, position);
      }
      told = position;
      toldNanos = now;
      toldLast = last;
    } else {
      line.note(signal);
    }
  }
}
