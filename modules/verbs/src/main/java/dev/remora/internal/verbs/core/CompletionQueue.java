package dev.remora.internal.verbs.core;

import static dev.remora.internal.verbs.raw.Constants.IBV_WC_WITH_IMM;

import dev.remora.internal.transport.os.Libc;
import dev.remora.internal.verbs.raw.DataPath;
import dev.remora.internal.verbs.raw.IbvWc;
import dev.remora.internal.verbs.raw.QueueVerbs;
import dev.remora.internal.verbs.raw.StructArray;
import org.jspecify.annotations.Nullable;

/** A completion queue, with the completions of its last poll. One thread polls it. */
public final class CompletionQueue extends Resource implements CompletionSource {
  private static final int BATCH = 32;

  private final DataPath dataPath;
  private final long address;
  private final StructArray polled;
  private final long firstPolled;
  private final int batch;

  /** A queue without a channel can only be polled. */
  public CompletionQueue(Context context, int entries, @Nullable CompletionChannel channel) {
    long channelAddress = channel == null ? 0 : channel.address();
    long made =
        Calls.create(
            "ibv_create_cq(cqe " + entries + ")",
            errno -> QueueVerbs.createCq(errno, context.address(), entries, 0, channelAddress, 0));
    super(channel == null ? context : channel);
    dataPath = context.dataPath();
    address = made;
    batch = Math.min(entries, BATCH);
    polled = new StructArray(IbvWc.TYPE, batch);
    firstPolled = polled.at(0);
  }

  public long address() {
    return address;
  }

  @Override
  public int poll() {
    return dataPath.pollCq(address, batch, firstPolled);
  }

  @Override
  public long requestId(int index) {
    return IbvWc.WR_ID.get(polled.at(index));
  }

  @Override
  public int status(int index) {
    return IbvWc.STATUS.get(polled.at(index));
  }

  public int vendorError(int index) {
    return IbvWc.VENDOR_ERR.get(polled.at(index));
  }

  @Override
  public String describe(int index) {
    return "%s (status %d, vendor error 0x%x)"
        .formatted(
            Libc.string(QueueVerbs.wcStatusText(status(index))), status(index), vendorError(index));
  }

  @Override
  public int requestEvent() {
    return dataPath.reqNotifyCq(address, 0);
  }

  @Override
  protected void destroy() {
    Calls.warnIfFailed("ibv_destroy_cq", QueueVerbs.destroyCq(address));
  }

  /** The most completions that one poll takes. */
  public int batch() {
    return batch;
  }

  /** The bytes in a receive that succeeded. */
  public int receivedBytes(int index) {
    return IbvWc.BYTE_LEN.get(polled.at(index));
  }

  /** The immediate of a receive that succeeded, or -1 if it has none. */
  public int immediate(int index) {
    return (IbvWc.WC_FLAGS.get(polled.at(index)) & IBV_WC_WITH_IMM) == 0
        ? -1
        : IbvWc.IMM_DATA.get(polled.at(index));
  }
}
