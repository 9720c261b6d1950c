package dev.remora.internal.endpoint;

import dev.remora.internal.benchmarks.pair.RunFailure;
import java.io.IOException;
import java.net.ConnectException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorRefResolver;
import org.apache.pekko.actor.typed.ActorSystem;

/** Where a node's remoting listens. An IPv6 address has its brackets, as Pekko wants them. */
public record HostPort(String host, int port) {
  private static final int USUAL_PORT = 17355;
  private static final Pattern FORM =
      Pattern.compile("(\\[[0-9a-fA-F:.]+]|[\\w.-]+)(?::(\\d{1,5}))?");

  /** Throws an {@link IllegalArgumentException} unless it is {@code HOST} or {@code HOST:PORT}. */
  public static HostPort parse(String text) {
    Matcher parts = FORM.matcher(text.strip());
    int port =
        !parts.matches()
            ? 0
            : parts.group(2) == null ? USUAL_PORT : Integer.parseInt(parts.group(2));
    if (port < 1 || port > 65_535) {
      throw new IllegalArgumentException(
          "'" + text + "' is not HOST:PORT, as in 10.0.0.1:17355 or [fd00::1]:17355");
    }
    return new HostPort(parts.group(1), port);
  }

  /** Throws an {@link IllegalArgumentException} unless it is one to listen on. */
  public static int parsePort(String text) {
    if (!text.strip().matches("\\d{1,5}") || Integer.parseInt(text.strip()) > 65_535) {
      throw new IllegalArgumentException("a port is a number from 0 to 65535, not '" + text + "'");
    }
    return Integer.parseInt(text.strip());
  }

  public static HostPort of(Address address) {
    return new HostPort(address.getHost().orElse(""), address.getPort().orElse(0));
  }

  /** A name or an address, in the one spelling that nodes and clients then share. */
  public static String canonical(String host) {
    String name = host.toLowerCase(Locale.ROOT);
    return name.equals("localhost")
        ? "127.0.0.1"
        : name.contains(":") ? hostOf(resolve(name)) : name;
  }

  public static InetAddress resolve(String host) {
    try {
      return InetAddress.getByName(host);
    } catch (UnknownHostException e) {
      throw new Problem(Problem.Kind.NO_NODE, "there is no host named " + host);
    }
  }

  /**
   * Pekko answers only to the spelling that a node has for itself, so these are the likely ones.
   */
  public List<HostPort> spellings() {
    Stream<String> hosts;
    try {
      hosts = Stream.of(canonical(host), hostOf(resolve(host)));
    } catch (Problem notYet) {
      hosts = Stream.of(host);
    }
    return hosts.distinct().map(it -> new HostPort(it, port)).toList();
  }

  public Address toAddress() {
    return new Address("pekko", Protocol.SYSTEM, host, port);
  }

  /** An actor below {@code /user} of the node that has exactly this spelling. */
  public <T> ActorRef<T> actor(ActorSystem<?> system, String name) {
    return ActorRefResolver.get(system)
        .resolveActorRef("pekko://%s@%s/user/%s".formatted(Protocol.SYSTEM, this, name));
  }

  /** A plain TCP connection, which the caller closes. */
  public Socket connect(Duration patience) throws IOException {
    var socket = new Socket();
    try {
      socket.connect(new InetSocketAddress(resolve(host), port), (int) patience.toMillis());
      return socket;
    } catch (IOException | Problem e) {
      socket.close();
      throw e;
    }
  }

  /** Whether {@link #connect} has failed because the host says that nothing listens there. */
  public static boolean isRefusal(Exception e) {
    // The kernel's own timeout is a ConnectException too, but comes long after any patience here.
    return e instanceof ConnectException;
  }

  /** Throws unless it names one machine. */
  public void checkReachable() {
    if (host.isBlank() || resolve(host).isAnyLocalAddress()) {
      throw new RunFailure(
          "others cannot connect to '" + host + "'; give --host an address of this machine");
    }
  }

  /** Throws unless this machine can listen there. Remoting would say so in several stack traces. */
  public void checkFree(String flags) {
    try (var _ = new ServerSocket(port, 1, resolve(host))) {
      // It is free.
    } catch (IOException e) {
      throw cannotListen(e, flags);
    }
  }

  public RunFailure cannotListen(IOException e, String flags) {
    return new RunFailure(
        "cannot listen on %s: %s; choose another %s".formatted(this, e.getMessage(), flags), e);
  }

  /** This machine's address on the way there. No packet is sent. */
  public String ownHostTowards() {
    try (var socket = new DatagramSocket()) {
      socket.connect(new InetSocketAddress(resolve(host), port));
      return hostOf(socket.getLocalAddress());
    } catch (IOException e) {
      throw new Problem(
          Problem.Kind.NO_NODE, "there is no route to " + this + ": " + e.getMessage());
    }
  }

  @Override
  public String toString() {
    return host + ":" + port;
  }

  private static String hostOf(InetAddress address) {
    String text = address.getHostAddress();
    return text.contains(":") ? "[" + text + "]" : text;
  }
}
