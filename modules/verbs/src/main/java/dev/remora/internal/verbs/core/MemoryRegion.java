package dev.remora.internal.verbs.core;

import static dev.remora.internal.verbs.raw.Constants.EIO;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.transport.memory.GpuMemory;
import dev.remora.internal.transport.os.Errno;
import dev.remora.internal.transport.os.Libc;
import dev.remora.internal.verbs.raw.DeviceVerbs;
import dev.remora.internal.verbs.raw.DmaBufVerbs;
import dev.remora.internal.verbs.raw.IbvMr;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Pinned memory, which the NIC knows by an address of our choice (its iova) and by two keys. */
public final class MemoryRegion extends Resource {
  private final long address;
  private final MemorySegment memory;
  private final long iova;
  private final int lkey;
  private final int rkey;
  private boolean registered = true;

  private MemoryRegion(ProtectionDomain domain, long address, MemorySegment memory, long iova) {
    super(domain);
    this.address = address;
    this.memory = memory;
    this.iova = iova;
    MemorySegment region = IbvMr.TYPE.at(address);
    lkey = IbvMr.LKEY.get(region);
    rkey = IbvMr.RKEY.get(region);
  }

  /** The iova must have the same offset in its page as the memory has. */
  public static MemoryRegion register(
      ProtectionDomain domain, MemorySegment memory, long iova, int access) {
    MemoryRegion region = registerIfPinnable(domain, memory, iova, access);
    if (region == null) {
      throw explain(Errno.EFAULT, memory);
    }
    return region;
  }

  /** Registers new zeroed memory at its real address. */
  public static MemoryRegion allocate(ProtectionDomain domain, long bytes, int access) {
    MemorySegment memory;
    try {
      memory = Arena.ofAuto().allocate(bytes, Long.BYTES);
    } catch (OutOfMemoryError e) {
      // Pekko would end the JVM for it.
      throw new TransportException(
          Fault.OUT_OF_MEMORY,
          "there are no "
              + bytes
              + " bytes for a connection's buffers; raise -XX:MaxDirectMemorySize",
          e);
    }
    return register(domain, memory, memory.address(), access);
  }

  /** As {@link #register}, but null if the kernel does not pin memory of this kind. */
  public static @Nullable MemoryRegion registerIfPinnable(
      ProtectionDomain domain, MemorySegment memory, long iova, int access) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment errno = Errno.newState(arena);
      long address =
          DeviceVerbs.regMr(errno, domain.address(), memory, memory.byteSize(), iova, access);
      if (address == 0) {
        if (Errno.of(errno) == Errno.EFAULT) {
          return null;
        }
        throw explain(Errno.of(errno), memory);
      }
      return new MemoryRegion(domain, address, memory, iova);
    } catch (IllegalStateException closed) {
      throw new TransportException(
          Fault.INVALID, "the segment has been closed; keep it open until it is released", closed);
    }
  }

  /**
   * Registers GPU memory as a dma-buf, or else by its address, which needs nvidia-peermem. If
   * neither works, the exception gives both reasons.
   */
  public static MemoryRegion registerGpu(
      ProtectionDomain domain, GpuMemory gpu, long iova, int access) {
    MemorySegment memory = gpu.segment();
    try (GpuMemory.DmaBuf file = gpu.export()) {
      long address =
          Calls.create(
              "ibv_reg_dmabuf_mr",
              errno ->
                  DmaBufVerbs.regMr(
                      errno,
                      domain.address(),
                      file.offset(),
                      memory.byteSize(),
                      iova,
                      file.fd(),
                      access));
      return new MemoryRegion(domain, address, memory, iova);
    } catch (TransportException noDmaBuf) {
      try {
        MemorySegment pointer = MemorySegment.ofAddress(memory.address());
        long address =
            Calls.create(
                "ibv_reg_mr_iova2",
                errno ->
                    DeviceVerbs.regMr(
                        errno, domain.address(), pointer, memory.byteSize(), iova, access));
        return new MemoryRegion(domain, address, memory, iova);
      } catch (TransportException noPeerMem) {
        throw new TransportException(
            Fault.UNSUPPORTED,
            "%s takes it neither as a dma-buf (%s) nor through nvidia-peermem (%s)"
                .formatted(domain.context().name(), noDmaBuf.getMessage(), noPeerMem.getMessage()));
      }
    }
  }

  public long address() {
    return address;
  }

  public MemorySegment memory() {
    return memory;
  }

  public long iova() {
    return iova;
  }

  public int lkey() {
    return lkey;
  }

  public int rkey() {
    return rkey;
  }

  /** Deregisters the memory; false if that failed, and peers may still reach it. */
  public boolean tryDeregister() {
    if (registered) {
      int error = DeviceVerbs.deregMr(address);
      Calls.warnIfFailed("ibv_dereg_mr(" + memory.byteSize() + " bytes)", error);
      // EIO says that the device has been removed, and with it every way to the memory.
      registered = error != 0 && error != EIO;
    }
    return !registered;
  }

  @Override
  protected void destroy() {
    tryDeregister();
  }

  private static TransportException explain(int errno, MemorySegment memory) {
    String call =
        "ibv_reg_mr_iova2(%d bytes, %s)"
            .formatted(memory.byteSize(), memory.isReadOnly() ? "read-only" : "read-write");
    String failed = Calls.describe(call, errno);
    long limit = Libc.lockedMemoryLimit();
    // Under a limit of zero the kernel does not try, and gives EPERM.
    if (errno == Errno.ENOMEM || (errno == Errno.EPERM && limit == 0)) {
      return new TransportException(
          Fault.OUT_OF_MEMORY, failed + ". " + memlockAdvice(limit, memory.byteSize()));
    }
    if (errno == Errno.EFAULT) {
      return new TransportException(
          Fault.INVALID,
          failed
              + ". The kernel cannot pin this memory. If it maps a file, that must be as long as"
              + " the mapping, and newer kernels take MapMode.READ_WRITE only on tmpfs or"
              + " hugetlbfs. Move the file there, map it with MapMode.READ_ONLY or MapMode.PRIVATE,"
              + " or copy it to allocated memory");
    }
    return new TransportException(Fault.TRANSPORT_ERROR, failed);
  }

  private static String memlockAdvice(long limit, long need) {
    if (limit < 0) {
      return "The memlock limit is unlimited, so the machine or the NIC has no room for %d more pinned bytes; release some regions"
          .formatted(need);
    }
    return ("The memlock limit is %d bytes, and this needs %d on top of all other registrations. A"
            + " region that gets no memory window is registered twice. Raise the limit with"
            + " `ulimit -l unlimited`, LimitMEMLOCK=infinity under systemd, or --ulimit"
            + " memlock=-1 under Docker")
        .formatted(limit, need);
  }
}
