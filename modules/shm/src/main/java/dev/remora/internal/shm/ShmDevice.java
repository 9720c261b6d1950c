package dev.remora.internal.shm;

import static java.lang.foreign.ValueLayout.ADDRESS;

import dev.remora.internal.shm.alloc.Cell;
import dev.remora.internal.shm.alloc.SlabAllocator;
import dev.remora.internal.shm.control.Answer;
import dev.remora.internal.shm.control.ControlFile;
import dev.remora.internal.shm.control.GrantEntries;
import dev.remora.internal.shm.control.Identity;
import dev.remora.internal.shm.control.Lanes;
import dev.remora.internal.shm.control.LivenessLock;
import dev.remora.internal.shm.control.MemFile;
import dev.remora.internal.shm.control.Offer;
import dev.remora.internal.shm.control.PeerProcess;
import dev.remora.internal.shm.control.Shm;
import dev.remora.internal.shm.control.Waiter;
import dev.remora.internal.shm.ring.ChannelOffer;
import dev.remora.internal.shm.ring.ShmChannel;
import dev.remora.internal.shm.ring.ShmPendingChannel;
import dev.remora.internal.shm.rma.ShmLink;
import dev.remora.internal.shm.rma.ShmPendingLink;
import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.Releasable;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.memory.Allocator;
import dev.remora.internal.transport.memory.Block;
import dev.remora.internal.transport.memory.Grant;
import dev.remora.internal.transport.spi.AcceptedChannel;
import dev.remora.internal.transport.spi.Availability;
import dev.remora.internal.transport.spi.Channel;
import dev.remora.internal.transport.spi.Device;
import dev.remora.internal.transport.spi.PassiveEnd;
import dev.remora.internal.transport.spi.Pending;
import dev.remora.internal.transport.spi.PendingLink;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.security.SecureRandom;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The device for processes of one user on one Linux host. Peers map the memory that it allocates,
 * and reach any other memory with a system call.
 */
public final class ShmDevice implements Device, Allocator {

  private final SecureRandom random = new SecureRandom();
  private final MemFile controlFile;
  private final MemFile dataFile;
  private final Identity self;
  private final GrantEntries grants;
  private final Lanes lanes;
  private final SlabAllocator allocator;
  private final LivenessLock liveness;
  private @Nullable Waiter waiter;
  private boolean closed;

  /** Pushes onto {@code undo} what frees each thing that it has made. */
  private ShmDevice(Deque<Runnable> undo) throws IOException {
    UUID nonce = UUID.randomUUID();
    controlFile = MemFile.create(MemFile.Kind.CONTROL, nonce);
    undo.push(controlFile::close);
    dataFile = MemFile.create(MemFile.Kind.DATA, nonce);
    undo.push(dataFile::close);
    self = Identity.ofThisProcess(nonce, controlFile.fd());
    ControlFile control = ControlFile.create(controlFile);
    undo.push(control::unmap);
    grants = control.grants();
    lanes = new Lanes(control, self);
    allocator = new SlabAllocator(dataFile, control.slabs());
    liveness = new LivenessLock(control.header().mutex());
    undo.push(liveness::close);
    control.header().publish(nonce, dataFile.fd(), liveness.wordOffset());
    // Tries every call that a link needs, so that a missing one shows here and not at the first
    // peer.
    ShmLink.connect(new Answer(self, 0, 0, 1)).free();
  }

  /** Opens a device, or says why this system cannot have one. */
  public static Availability open() {
    String system = System.getProperty("os.name");
    if (!"Linux".equals(system) || ADDRESS.byteSize() != Long.BYTES) {
      return new Availability.Missing(
          "shared memory needs 64-bit Linux, and this is %s on %s"
              .formatted(system, System.getProperty("os.arch")));
    }
    Deque<Runnable> undo = new ArrayDeque<>();
    try {
      return new Availability.Available(new ShmDevice(undo));
    } catch (IOException | RuntimeException | LinkageError e) {
      undo.forEach(Runnable::run);
      Throwable cause = e instanceof LinkageError && e.getCause() != null ? e.getCause() : e;
      return new Availability.Missing("shared memory is unavailable: " + cause);
    }
  }

  @Override
  public String transport() {
    return Shm.TRANSPORT;
  }

  @Override
  public long host() {
    return self.bootId().getLeastSignificantBits()
        ^ (self.pidNamespace() << Integer.SIZE)
        ^ self.userId();
  }

  @Override
  public String description() {
    return "shared memory of process " + self.pid();
  }

  @Override
  public Block allocate(long size) {
    requireOpen();
    return allocator.allocate(size);
  }

  @Override
  public Releasable register(Grant grant) {
    requireOpen();
    MemorySegment memory = grant.memory();
    if (!memory.isNative() || !memory.scope().isAlive()) {
      throw new TransportException(Fault.INVALID, memory + " is on the heap, or has been closed");
    }
    Cell cell = allocator.hold(memory);
    if (cell == null) {
      grants.publish(grant, GrantEntries.NO_SLAB, memory.address());
    } else {
      grants.publish(grant, cell.slab.number(), cell.slab.offsetOf(memory));
    }
    return new Registration(grant, cell);
  }

  @Override
  public void bar(Grant grant) {
    // A closed device has closed all lanes, and may have unmapped its table.
    if (!closed) {
      grants.clearKey(grant.slot());
    }
  }

  @Override
  public PendingLink dial(int poller) {
    return new ShmPendingLink(new Offer(self, random.nextLong()), waiter());
  }

  @Override
  public Pending<Channel> dialChannel(int poller) {
    var offer = new ChannelOffer(new Offer(self, random.nextLong()), waiter().newAddress());
    return new ShmPendingChannel(offer, waiter());
  }

  @Override
  public AcceptedChannel acceptChannel(byte[] offer, int poller) {
    return ShmChannel.accept(ChannelOffer.fromBytes(offer), self, waiter());
  }

  /** Starts the waiter's thread at the first use. A node that only accepts links needs none. */
  private Waiter waiter() {
    requireOpen();
    if (waiter == null) {
      waiter = Waiter.start();
    }
    return waiter;
  }

  @Override
  public PassiveEnd accept(byte[] offerBytes) {
    requireOpen();
    Offer offer = Offer.fromBytes(offerBytes);
    try {
      return lanes.open(PeerProcess.of(offer.initiator()), offer.token());
    } catch (IOException e) {
      throw self.cannotReach(offer.initiator(), e);
    }
  }

  /**
   * {@inheritDoc}
   *
   * <p>Blocks that are still out stay usable until they are released. A peer in mid-copy is not
   * waited for; the release of the registration that it uses still waits for it.
   */
  @Override
  public void close() {
    if (!closed) {
      closed = true;
      liveness.close();
      lanes.close();
      if (waiter != null) {
        waiter.close();
      }
      allocator.close();
      controlFile.close();
      dataFile.close();
    }
  }

  private void requireOpen() {
    if (closed) {
      throw Shm.shutDown();
    }
  }

  private final class Registration implements Releasable {
    // The whole grant, so that memory of an automatic arena stays while peers can reach it.
    private final Grant grant;
    private final @Nullable Cell cell;
    private boolean released;

    Registration(Grant grant, @Nullable Cell cell) {
      this.grant = grant;
      this.cell = cell;
    }

    @Override
    public boolean tryRelease() {
      if (released) {
        return true;
      }
      bar(grant);
      released = !lanes.anyBusyWith(grant.slot());
      if (released && cell != null) {
        allocator.drop(cell);
      }
      return released;
    }
  }
}
