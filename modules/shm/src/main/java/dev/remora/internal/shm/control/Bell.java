package dev.remora.internal.shm.control;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.remora.internal.transport.os.Libc;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/**
 * How one end of a channel wakes the other, and is woken. It has one owner; the {@code on} methods
 * are the {@link Waiter}'s.
 */
public final class Bell {

  /** Where a bell is rung: the pipe of its device, and its number there. */
  public record Address(int fd, long inode, long number) {
    public static final int BYTES = Integer.BYTES + 2 * Long.BYTES;

    public static Address read(ByteBuffer in) {
      return new Address(in.getInt(), in.getLong(), in.getLong());
    }

    public ByteBuffer write(ByteBuffer out) {
      return out.putInt(fd).putLong(inode).putLong(number);
    }
  }

  private final int peerPipe;
  private final MemorySegment peerNumber;
  private final Runnable onClose;
  private volatile Runnable wake = () -> {};
  private volatile boolean cutOff;

  Bell(int peerPipe, long peerNumber, Runnable onClose) {
    this.peerPipe = peerPipe;
    this.peerNumber = Arena.ofAuto().allocateFrom(JAVA_LONG, peerNumber);
    this.onClose = onClose;
  }

  public void setWake(Runnable newWake) {
    wake = newWake;
    if (cutOff) {
      newWake.run();
    }
  }

  /** Whether the peer's process has died, or either side's device has closed. */
  public boolean isCutOff() {
    return cutOff;
  }

  /**
   * Never blocks. The write fails only if the peer has gone, or if its pipe is full, in which case
   * its waiter wakes every bell.
   */
  public void ringPeer() {
    Libc.write(peerPipe, peerNumber);
  }

  /** Called once, and last. */
  public void close() {
    onClose.run();
    Libc.close(peerPipe);
  }

  void onRung() {
    wake.run();
  }

  void onCutOff() {
    cutOff = true;
    wake.run();
  }
}
