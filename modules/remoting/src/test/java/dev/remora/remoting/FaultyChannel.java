package dev.remora.remoting;

import dev.remora.internal.transport.spi.Channel;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A real channel that another thread can freeze or cut. */
final class FaultyChannel implements Channel {
  private final Channel real;
  private final Consumer<FaultyChannel> onClose;
  private volatile Runnable wake = () -> {};
  private volatile boolean frozen;
  private volatile boolean cut;

  FaultyChannel(Channel real, Consumer<FaultyChannel> onClose) {
    this.real = real;
    this.onClose = onClose;
  }

  /** A frozen channel reads nothing, and reports no failure. */
  void setFrozen(boolean value) {
    frozen = value;
    wake.run();
  }

  void cut() {
    cut = true;
    wake.run();
  }

  @Override
  public int progress(Frames frames) {
    return frozen || cut ? 0 : real.progress(frames);
  }

  @Override
  public void arm(Runnable action) {
    wake = action;
    if (cut) {
      action.run();
    } else if (!frozen) {
      real.arm(action);
    }
  }

  @Override
  public @Nullable String failure() {
    return cut ? "the test has cut it" : frozen ? null : real.failure();
  }

  @Override
  public void close() {
    real.close();
    onClose.accept(this);
  }

  @Override
  public String transport() {
    return real.transport();
  }

  @Override
  public int maxFrameBytes() {
    return real.maxFrameBytes();
  }

  @Override
  public long claim(int bytes) {
    return real.claim(bytes);
  }

  @Override
  public MemorySegment sendBuffer() {
    return real.sendBuffer();
  }

  @Override
  public void commit() {
    real.commit();
  }

  @Override
  public void flush() {
    real.flush();
  }
}
