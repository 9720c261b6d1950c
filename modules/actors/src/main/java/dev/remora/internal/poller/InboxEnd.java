package dev.remora.internal.poller;

import dev.remora.internal.transport.message.Intake;
import org.jspecify.annotations.Nullable;

/** The receiving end of the channel to a node's inboxes. */
record InboxEnd(Intake intake) implements ChannelEnd {
  @Override
  public int pump(long nowNanos) {
    return intake.pump();
  }

  @Override
  public @Nullable String failure() {
    return intake.failure();
  }

  @Override
  public void close(String why) {
    intake.close();
  }
}
