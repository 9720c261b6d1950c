package dev.remora.internal.benchmarks.baseline;

import dev.remora.internal.benchmarks.pair.Contents;
import dev.remora.internal.benchmarks.pair.RunFailure;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.concurrent.CompletableFuture;

/** One thread writes a native segment to a socket on loopback, and another reads it into one. */
sealed class SocketCopy extends Counted permits SocketPingPong {
  private static final long PAGE_BYTES = 4096;
  private static final long LONGEST_BUFFER = 1 << 30;

  private final Arena arena = Arena.ofShared();
  final MemorySegment source;
  final MemorySegment target;
  final SocketChannel out;
  final SocketChannel in;
  private long rounds;

  SocketCopy(long size) {
    source = arena.allocate(size, PAGE_BYTES);
    target = arena.allocate(size, PAGE_BYTES);
    try (var listener = ServerSocketChannel.open()) {
      listener.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      out = SocketChannel.open(listener.getLocalAddress());
      out.setOption(StandardSocketOptions.TCP_NODELAY, true);
      in = listener.accept();
      in.setOption(StandardSocketOptions.TCP_NODELAY, true);
    } catch (IOException e) {
      throw new RunFailure("no socket on loopback: " + e.getMessage(), e);
    }
  }

  @Override
  public String name() {
    return "NIO socket";
  }

  @Override
  public String detail() {
    return "two threads, blocking channels on loopback, native segments, no framing and no replies";
  }

  @Override
  double rateOf(long operations) {
    Contents.fill(source, ++rounds);
    long start = System.nanoTime();
    var other =
        CompletableFuture.runAsync(
            () -> write(operations), Thread.ofPlatform().name("socket-copy")::start);
    read(operations);
    long nanos = Math.max(1, System.nanoTime() - start);
    other.join();
    if (source.mismatch(target) >= 0) {
      throw new RunFailure("the baseline's copy differs from its source");
    }
    return 1e9 * operations / nanos;
  }

  @Override
  public void close() {
    closeSockets();
    arena.close();
  }

  void write(long times) {
    move(source, times, out::write);
  }

  void read(long times) {
    move(target, times, in::read);
  }

  interface Call {
    int on(ByteBuffer buffer) throws IOException;
  }

  final void move(MemorySegment memory, long times, Call call) {
    try {
      for (long i = 0; i < times; i++) {
        for (long at = 0; at < memory.byteSize(); at += LONGEST_BUFFER) {
          ByteBuffer buffer =
              memory.asSlice(at, Math.min(LONGEST_BUFFER, memory.byteSize() - at)).asByteBuffer();
          while (buffer.hasRemaining()) {
            if (call.on(buffer) < 0) {
              throw new EOFException();
            }
          }
        }
      }
    } catch (IOException e) {
      closeSockets(); // Or the other thread would wait for ever.
      throw new RunFailure("the baseline's socket failed: " + e, e);
    }
  }

  private void closeSockets() {
    try (in) {
      out.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
