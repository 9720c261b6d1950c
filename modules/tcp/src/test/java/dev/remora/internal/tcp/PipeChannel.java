package dev.remora.internal.tcp;

import dev.remora.internal.tcp.frames.ChannelFrames;
import dev.remora.internal.transport.spi.Channel;
import java.io.IOException;
import java.lang.foreign.MemorySegment;

/** {@link ChannelFrames} on a {@link Pipe}. */
final class PipeChannel implements Channel {
  private final ChannelFrames frames;
  private String failure;

  PipeChannel(Pipe pipe) {
    frames = new ChannelFrames(pipe);
  }

  @Override
  public int progress(Frames handler) {
    try {
      return frames.progress(handler);
    } catch (IOException e) {
      failure = e.toString();
      return 1;
    }
  }

  @Override
  public String transport() {
    return "pipe";
  }

  @Override
  public int maxFrameBytes() {
    return ChannelFrames.MAX_FRAME_BYTES;
  }

  @Override
  public long claim(int bytes) {
    return frames.claim(bytes);
  }

  @Override
  public MemorySegment sendBuffer() {
    return frames.sendBuffer();
  }

  @Override
  public void commit() {
    frames.commit();
  }

  @Override
  public void flush() {
    frames.flush();
  }

  @Override
  public void arm(Runnable wake) {}

  @Override
  public String failure() {
    return failure;
  }

  @Override
  public void close() {}
}
