package dev.remora;

import dev.remora.internal.manager.RdmaExtensionId;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.LongConsumer;
import org.apache.pekko.Done;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.ClassicActorSystemProvider;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Extension;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.annotation.DoNotInherit;
import org.apache.pekko.util.ByteString;

/**
 * Remora's Pekko extension: exposes this node's memory, and moves bytes between nodes.
 *
 * <p>Any thread may call any method, and none blocks. Stages fail with {@link RdmaException}. A
 * small operation on this host's memory may be complete when it is returned. Other stages complete
 * on the system's default dispatcher, so a continuation never holds up a transfer.
 */
@DoNotInherit
public abstract class Rdma implements Extension {
  /** For Remora's own use. */
  protected Rdma() {}

  /**
   * The extension of a typed or classic actor system. It starts with the system.
   *
   * @throws IllegalStateException with {@code remora.enabled = off}
   */
  public static Rdma get(ClassicActorSystemProvider system) {
    return RdmaExtensionId.getInstance().apply(Adapter.toTyped(system.classicSystem()));
  }

  /** The actor that takes the messages made by {@link RdmaManager}. */
  public abstract ActorRef<RdmaManager.Command> manager();

  /** Allocates {@code size} zeroed bytes, and lets the holders of their handle reach them. */
  public final CompletionStage<RdmaRegion> allocate(long size) {
    return allocate(size, RegionOptions.defaults());
  }

  /** As {@link #allocate(long)}, with an owner or a lease. */
  public abstract CompletionStage<RdmaRegion> allocate(long size, RegionOptions options);

  /**
   * Lets the holders of a handle reach the caller's own memory; read-only if the segment is.
   *
   * <p>The segment must be native, and open to all threads. Closing its arena releases the region,
   * and waits until no peer can reach it. <b>Memory that no arena frees must stay until {@link
   * RdmaRegion#whenReleased()} completes</b>, because peers write to its address until then.
   */
  public final CompletionStage<RdmaRegion> register(MemorySegment segment) {
    return register(segment, RegionOptions.defaults());
  }

  /** As {@link #register(MemorySegment)}, with an owner or a lease. */
  public abstract CompletionStage<RdmaRegion> register(
      MemorySegment segment, RegionOptions options);

  /**
   * Lets the holders of a handle reach memory of the CUDA device with that ordinal. The range may
   * start anywhere in an allocation.
   *
   * <p><b>It must stay allocated until {@link RdmaRegion#whenReleased()} completes.</b> Remora
   * waits for none of the caller's CUDA streams: synchronize those that write a source or use a
   * target before the operation is submitted. Work that is launched after a result or an arrival
   * sees its bytes. The region's segment has only an address and a size.
   */
  public final CompletionStage<RdmaRegion> registerCuda(long address, long size, int ordinal) {
    return registerCuda(address, size, ordinal, RegionOptions.defaults());
  }

  /**
   * As {@link #registerCuda(long, long, int)}. Unless the options name a NIC, it is the nearest
   * open one.
   */
  public abstract CompletionStage<RdmaRegion> registerCuda(
      long address, long size, int ordinal, RegionOptions options);

  /**
   * Frees the memory behind a handle that came from {@link #offer} or {@link RdmaRegion#handOver}.
   * Any node that holds the handle may call it, and that ends the handle for all its holders. To
   * free any other region, call {@link RdmaRegion#release()} on its own node.
   *
   * <p>A handle that is dead already is no error. Another node gets 30 seconds to answer.
   */
  public abstract CompletionStage<Done> release(RdmaBuffer offeredOrHandedOver);

  /**
   * Copies bytes into pooled memory, and gives a read-only handle to mail in their place. A {@link
   * #read} does not end the offer. A {@link #release} ends it for every reader, and so does the end
   * of the lease. So with several readers, release it only when all have answered.
   *
   * @throws IllegalArgumentException if the lease is not positive
   */
  public abstract CompletionStage<RdmaBuffer> offer(ByteString bytes, Duration lease);

  /**
   * Gets all of a buffer onto the heap, within 30 seconds. It must be smaller than 2 GiB. The
   * buffer stays as it is, so {@link #release} an offer afterwards.
   */
  public abstract CompletionStage<ByteString> read(RdmaBuffer source);

  /** As {@link #read(RdmaBuffer)}, within another time, which must be positive. */
  public abstract CompletionStage<ByteString> read(RdmaBuffer source, Duration timeout);

  /** Puts bytes from the heap to the start of a buffer, which may be larger, within 30 seconds. */
  public abstract CompletionStage<RdmaResult.Completed> write(ByteString bytes, RdmaBuffer target);

  /** As {@link #write(ByteString, RdmaBuffer)}, within another time, which must be positive. */
  public abstract CompletionStage<RdmaResult.Completed> write(
      ByteString bytes, RdmaBuffer target, Duration timeout);

  /**
   * Lets any node {@link #download} a regular file of any size. Leave it in place and unchanged
   * meanwhile: a download that finds it changed, replaced or removed fails.
   *
   * @param lease the offer ends when no download has read from it for this long
   * @throws IllegalArgumentException if the lease is not positive
   */
  public abstract CompletionStage<RdmaFile> offerFile(Path file, Duration lease);

  /** As {@link #download(RdmaFile, Path, LongConsumer)}, without progress. */
  public final CompletionStage<RdmaResult.Completed> download(RdmaFile file, Path target) {
    return download(file, target, _ -> {});
  }

  /**
   * Copies an offered file to this node's disk, with no copy on the heap. The target is created or
   * replaced when all bytes are on the disk, so it is always whole or as it was. A download that is
   * cancelled just as it ends may still replace it. The whole has no timeout, but each mebibyte
   * must come within 30 seconds.
   *
   * @param progress is told how many bytes have been written so far, on the download's own thread
   */
  public abstract CompletionStage<RdmaResult.Completed> download(
      RdmaFile file, Path target, LongConsumer progress);

  /**
   * Ends the offer of a file, from any node. Downloads that still need bytes fail. The file itself
   * stays. May be called again.
   */
  public abstract CompletionStage<Done> withdrawFile(RdmaFile file);

  /** Runs {@link RdmaOp#put(RdmaBuffer, RdmaBuffer)}. */
  public final CompletionStage<RdmaResult.Completed> put(RdmaBuffer source, RdmaBuffer target) {
    return run(RdmaOp.put(source, target));
  }

  /** Runs {@link RdmaOp#get(RdmaBuffer, RdmaBuffer)}. */
  public final CompletionStage<RdmaResult.Completed> get(RdmaBuffer source, RdmaBuffer target) {
    return run(RdmaOp.get(source, target));
  }

  /** Runs an operation, on this node or on the one that must run it. */
  public abstract CompletionStage<RdmaResult.Completed> run(RdmaOp op);

  /**
   * Lets any node {@link #fetch} the bytes of a buffer of this node. They are read once now, for
   * their checksums. Leave them unchanged until {@link #withdraw} has completed: a fetch that finds
   * them changed fails.
   */
  public abstract CompletionStage<RdmaPublication> publish(RdmaBuffer source);

  /**
   * Makes a read-only copy of a publication, from the publisher or from other nodes that fetch or
   * have it. The copy serves other nodes until it is released, which is up to the caller.
   *
   * <p>There is no timeout. It fails when no bytes have come for {@code
   * remora.broadcast.stall-timeout}.
   */
  public abstract CompletionStage<RdmaRegion> fetch(RdmaPublication publication);

  /**
   * As the other, to the start of a buffer of this node, which may be a GPU's. Other nodes read
   * that part of it until the publication is withdrawn, the buffer is released or revoked, or one
   * of them finds it changed.
   */
  public abstract CompletionStage<RdmaResult.Completed> fetch(
      RdmaPublication publication, RdmaBuffer target);

  /**
   * Ends a publication, from any node. Later fetches fail, and the copies stay their owners'. It
   * completes when the fetches that the publisher knows of have ended, and no node reads the source
   * any more. May be called again.
   */
  public abstract CompletionStage<Done> withdraw(RdmaPublication publication);

  /**
   * Opens an inbox, whose messages go to an actor of this node. It closes when that actor stops.
   * The handle can be mailed to any number of senders.
   */
  public abstract CompletionStage<RdmaInbox> openInbox(
      InboxOptions options, ActorRef<RdmaArrival> receiver);

  /**
   * Lets one arrival land in {@code own}, after the receives that the inbox has already. Both must
   * be on this node, and the buffer as large as the inbox's longest message. Its region's release
   * waits until that arrival has come or the inbox has closed.
   */
  public abstract CompletionStage<Done> postReceive(RdmaInbox inbox, RdmaBuffer own);

  /**
   * Closes an inbox of this node. Once that is done, nothing more arrives, and the posted buffers
   * are free. Earlier arrivals stay readable until they are released, or the receiver stops. May be
   * called again.
   */
  public abstract CompletionStage<Done> closeInbox(RdmaInbox inbox);

  /** Completes when an inbox of this node has closed, or fails with the error that closed it. */
  public abstract CompletionStage<Done> whenInboxClosed(RdmaInbox inbox);

  /**
   * This machine's RDMA devices as they are now, also those that this node has not opened. Empty
   * without libibverbs.
   */
  public abstract CompletionStage<List<RdmaDevice>> devices();

  /** Connects now, which the first operation would otherwise do. Gives the outbound connection. */
  public abstract CompletionStage<RdmaConnection> connect(Address peer);

  /**
   * Connects now, and gives the peer up to 1 KiB, which it finds in {@link RdmaEvent.Connected} and
   * {@link #connections()}. The peer keeps them across reconnections, until it disconnects.
   */
  public abstract CompletionStage<RdmaConnection> connect(Address peer, ByteString userData);

  /**
   * Closes all connections with a node, and fails this node's operations on them. Handles stay
   * valid, and the next operation of either node connects again.
   */
  public abstract CompletionStage<Done> disconnect(Address peer);

  /**
   * The connections that this node has now: the main ones both ways, and each further outbound
   * path. Those for inboxes, for regions on other NICs and for further threads are left out.
   */
  public abstract CompletionStage<List<RdmaConnection>> connections();
}
