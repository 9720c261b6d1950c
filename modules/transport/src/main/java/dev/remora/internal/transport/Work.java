package dev.remora.internal.transport;

/**
 * One chunk of a transfer, as a {@link Link} sees it. Instances are reused.
 *
 * <p>The local end has been checked and is held. The remote end is as the handle gave it, so it is
 * not to be trusted: the link, or its peer, checks key, range and access, also for zero bytes.
 */
public final class Work {
  private Transfer transfer;
  private long offset;
  private long length;

  Work(Transfer transfer) {
    this.transfer = transfer;
  }

  void set(Transfer transfer, long offset, long length) {
    this.transfer = transfer;
    this.offset = offset;
    this.length = length;
  }

  Transfer transfer() {
    return transfer;
  }

  public Direction direction() {
    return transfer.direction;
  }

  public Grant local() {
    return transfer.local;
  }

  /** The offset from the start of the local grant. */
  public long localOffset() {
    return transfer.localOffset + offset;
  }

  public GrantRef remote() {
    return transfer.remote;
  }

  /** The offset from the start of the remote grant. */
  public long remoteOffset() {
    return transfer.remoteOffset + offset;
  }

  public long length() {
    return length;
  }
}
