package dev.remora.testkit;

import static java.util.Objects.requireNonNull;

import dev.remora.InboxOptions;
import dev.remora.Rdma;
import dev.remora.RdmaArrival;
import dev.remora.RdmaBuffer;
import dev.remora.RdmaConnection;
import dev.remora.RdmaDevice;
import dev.remora.RdmaFile;
import dev.remora.RdmaInbox;
import dev.remora.RdmaManager;
import dev.remora.RdmaOp;
import dev.remora.RdmaPublication;
import dev.remora.RdmaRegion;
import dev.remora.RdmaResult;
import dev.remora.RegionOptions;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.LongConsumer;
import org.apache.pekko.Done;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.util.ByteString;

/**
 * Passes every call on. Extend this and not {@link Rdma}, which gains abstract methods in later
 * versions. Messages to the manager, and the transfers inside {@code read}, {@code write} and
 * {@code download}, do not pass through {@link #run}.
 */
public class ForwardingRdma extends Rdma {
  private final Rdma delegate;

  /** Forwards to {@code delegate}. */
  public ForwardingRdma(Rdma delegate) {
    this.delegate = requireNonNull(delegate, "delegate");
  }

  @Override
  public ActorRef<RdmaManager.Command> manager() {
    return delegate.manager();
  }

  @Override
  public CompletionStage<RdmaRegion> allocate(long size, RegionOptions options) {
    return delegate.allocate(size, options);
  }

  @Override
  public CompletionStage<RdmaRegion> register(MemorySegment segment, RegionOptions options) {
    return delegate.register(segment, options);
  }

  @Override
  public CompletionStage<Done> release(RdmaBuffer offeredOrHandedOver) {
    return delegate.release(offeredOrHandedOver);
  }

  @Override
  public CompletionStage<RdmaBuffer> offer(ByteString bytes, Duration lease) {
    return delegate.offer(bytes, lease);
  }

  @Override
  public CompletionStage<ByteString> read(RdmaBuffer source) {
    return delegate.read(source);
  }

  @Override
  public CompletionStage<RdmaResult.Completed> write(ByteString bytes, RdmaBuffer target) {
    return delegate.write(bytes, target);
  }

  @Override
  public CompletionStage<ByteString> read(RdmaBuffer source, Duration timeout) {
    return delegate.read(source, timeout);
  }

  @Override
  public CompletionStage<RdmaResult.Completed> write(
      ByteString bytes, RdmaBuffer target, Duration timeout) {
    return delegate.write(bytes, target, timeout);
  }

  @Override
  public CompletionStage<RdmaFile> offerFile(Path file, Duration lease) {
    return delegate.offerFile(file, lease);
  }

  @Override
  public CompletionStage<RdmaResult.Completed> download(
      RdmaFile file, Path target, LongConsumer progress) {
    return delegate.download(file, target, progress);
  }

  @Override
  public CompletionStage<Done> withdrawFile(RdmaFile file) {
    return delegate.withdrawFile(file);
  }

  @Override
  public CompletionStage<RdmaResult.Completed> run(RdmaOp op) {
    return delegate.run(op);
  }

  @Override
  public CompletionStage<RdmaPublication> publish(RdmaBuffer source) {
    return delegate.publish(source);
  }

  @Override
  public CompletionStage<RdmaRegion> fetch(RdmaPublication publication) {
    return delegate.fetch(publication);
  }

  @Override
  public CompletionStage<RdmaResult.Completed> fetch(
      RdmaPublication publication, RdmaBuffer target) {
    return delegate.fetch(publication, target);
  }

  @Override
  public CompletionStage<Done> withdraw(RdmaPublication publication) {
    return delegate.withdraw(publication);
  }

  @Override
  public CompletionStage<RdmaInbox> openInbox(
      InboxOptions options, ActorRef<RdmaArrival> receiver) {
    return delegate.openInbox(options, receiver);
  }

  @Override
  public CompletionStage<Done> postReceive(RdmaInbox inbox, RdmaBuffer own) {
    return delegate.postReceive(inbox, own);
  }

  @Override
  public CompletionStage<Done> closeInbox(RdmaInbox inbox) {
    return delegate.closeInbox(inbox);
  }

  @Override
  public CompletionStage<Done> whenInboxClosed(RdmaInbox inbox) {
    return delegate.whenInboxClosed(inbox);
  }

  @Override
  public CompletionStage<List<RdmaDevice>> devices() {
    return delegate.devices();
  }

  @Override
  public CompletionStage<RdmaConnection> connect(Address peer) {
    return delegate.connect(peer);
  }

  @Override
  public CompletionStage<RdmaConnection> connect(Address peer, ByteString userData) {
    return delegate.connect(peer, userData);
  }

  @Override
  public CompletionStage<Done> disconnect(Address peer) {
    return delegate.disconnect(peer);
  }

  @Override
  public CompletionStage<List<RdmaConnection>> connections() {
    return delegate.connections();
  }

  @Override
  public CompletionStage<RdmaRegion> registerCuda(
      long address, long size, int ordinal, RegionOptions options) {
    return delegate.registerCuda(address, size, ordinal, options);
  }
}
