package dev.remora.internal.shm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.remora.internal.shm.control.PeerProcess;
import dev.remora.internal.transport.TestNode;
import dev.remora.internal.transport.memory.GrantRef;
import dev.remora.internal.transport.spi.AcceptedChannel;
import dev.remora.internal.transport.spi.Channel;
import dev.remora.internal.transport.spi.Device;
import dev.remora.internal.transport.spi.Link;
import dev.remora.internal.transport.spi.PassiveEnd;
import dev.remora.internal.transport.spi.Pending;
import dev.remora.internal.transport.spi.PendingLink;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Starts a {@link ChildMain} and gives it orders. */
final class ChildNode implements AutoCloseable {
  /** The child fills new memory with these bytes. */
  static final long SEED = 7;

  private static final HexFormat HEX = HexFormat.of();

  private final Process process;
  private final PrintWriter orders;

  /** The wrapper, if any, is a command that runs the JVM. */
  ChildNode(String... wrapper) throws IOException {
    List<String> command = new ArrayList<>(List.of(wrapper));
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("--enable-native-access=ALL-UNNAMED", "-XX:TieredStopAtLevel=1"));
    command.addAll(List.of("-XX:+UseSerialGC", "-XX:-UsePerfData"));
    command.addAll(
        List.of("-cp", System.getProperty("java.class.path"), ChildMain.class.getName()));
    process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    orders = new PrintWriter(process.outputWriter(), true);
  }

  void tell(Object... words) {
    orders.println(String.join(" ", Stream.of(words).map(String::valueOf).toList()));
  }

  String reply() throws IOException {
    return Objects.requireNonNull(process.inputReader().readLine(), "the child has exited");
  }

  String ask(Object... words) throws IOException {
    tell(words);
    return reply();
  }

  byte[] offer() throws IOException {
    return HEX.parseHex(ask("offer"));
  }

  /** Connects the child to a device of this process. */
  PassiveEnd connectTo(Device owner) throws IOException {
    PassiveEnd end = owner.accept(offer());
    assertThat(ask("connect", HEX.formatHex(end.answer()))).isEqualTo("connected");
    return end;
  }

  /** Opens a channel from the child to a device of this process, and returns that device's end. */
  Channel channelTo(Device receiver) throws IOException {
    AcceptedChannel accepted =
        receiver.acceptChannel(HEX.parseHex(ask("offerChannel")), TestNode.newPoller());
    assertThat(ask("connectChannel", HEX.formatHex(accepted.answer()))).isEqualTo("connected");
    return accepted.channel();
  }

  /** Opens a channel from a device of this process to a new inbox of the child. */
  Channel channelFrom(Device sender, int maxBytes) throws IOException {
    Pending<Channel> pending = sender.dialChannel(TestNode.newPoller());
    byte[] answer = HEX.parseHex(ask("acceptChannel", HEX.formatHex(pending.offer()), maxBytes));
    return pending.connect(answer).toCompletableFuture().join();
  }

  /** Connects a device of this process to the child. */
  Link linkFrom(Device initiator) throws IOException {
    PendingLink pending = initiator.dial(TestNode.newPoller());
    byte[] answer = HEX.parseHex(ask("accept", HEX.formatHex(pending.offer())));
    return pending.connect(answer).toCompletableFuture().join();
  }

  GrantRef grant(boolean allocated, long size) throws IOException {
    String[] words = ask("grant", allocated, size).split(" ", -1);
    return new GrantRef(
        Integer.parseInt(words[0]), Long.parseLong(words[1]), 0, 0, Long.MAX_VALUE, false);
  }

  /** Returns once every thread has stopped. */
  void freeze() {
    Kernel.signal(process.pid(), Kernel.SIGSTOP);
    await().pollInterval(Duration.ofMillis(2)).ignoreExceptions().until(this::isFrozen);
  }

  private boolean isFrozen() throws IOException {
    try (Stream<Path> threads = Files.list(Path.of("/proc/" + process.pid() + "/task"))) {
      for (Path thread : threads.toList()) {
        if (PeerProcess.Stat.parse(Files.readString(thread.resolve("stat"))).state() != 'T') {
          return false;
        }
      }
      return true;
    }
  }

  void resume() {
    Kernel.signal(process.pid(), Kernel.SIGCONT);
  }

  void kill() {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public void close() {
    kill();
  }
}
