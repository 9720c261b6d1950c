package dev.remora.internal.verbs.core;

import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.verbs.raw.IbvCompChannel;
import dev.remora.internal.verbs.raw.QueueVerbs;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** The file through which a completion queue signals a new completion. Reading it never blocks. */
final class CompletionChannel extends Resource {
  private final long address;
  private final MemorySegment eventOut = Arena.ofAuto().allocate(ValueLayout.ADDRESS, 2);

  private CompletionChannel(Context context, long address) {
    super(context);
    this.address = address;
  }

  static CompletionChannel create(Context context) {
    long address =
        Calls.create(
            "ibv_create_comp_channel",
            errno -> QueueVerbs.createCompChannel(errno, context.address()));
    var channel = new CompletionChannel(context, address);
    try {
      Calls.setNonBlocking(channel.fd());
      return channel;
    } catch (TransportException e) {
      channel.close();
      throw e;
    }
  }

  long address() {
    return address;
  }

  int fd() {
    return IbvCompChannel.FD.get(IbvCompChannel.TYPE.at(address));
  }

  /**
   * Takes an event, if one waits. It is acknowledged at once, or its queue could never be freed.
   */
  boolean takeEvent() {
    long queueOut = eventOut.address();
    if (QueueVerbs.getCqEvent(address, queueOut, queueOut + ValueLayout.ADDRESS.byteSize()) != 0) {
      return false;
    }
    QueueVerbs.ackCqEvents(eventOut.get(ValueLayout.JAVA_LONG, 0), 1);
    return true;
  }

  @Override
  protected void destroy() {
    Calls.warnIfFailed("ibv_destroy_comp_channel", QueueVerbs.destroyCompChannel(address));
  }
}
