package dev.remora.internal.benchmarks.baseline;

/** As {@link SocketCopy}, but the bytes come back before the next are sent. */
final class SocketPingPong extends SocketCopy {
  SocketPingPong(long size) {
    super(size);
  }

  @Override
  public String name() {
    return "NIO ping-pong";
  }

  @Override
  public String detail() {
    return "two threads, blocking channels on loopback, the bytes there and back";
  }

  @Override
  void write(long times) {
    for (long i = 0; i < times; i++) {
      move(source, 1, out::write);
      move(source, 1, out::read);
    }
  }

  @Override
  void read(long times) {
    for (long i = 0; i < times; i++) {
      move(target, 1, in::read);
      move(target, 1, in::write);
    }
  }
}
