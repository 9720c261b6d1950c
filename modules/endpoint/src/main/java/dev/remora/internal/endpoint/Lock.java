package dev.remora.internal.endpoint;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigValueFactory;
import dev.remora.internal.benchmarks.pair.RunFailure;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.time.Duration;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/**
 * Chooses how a node or a client proves who it is. Remoting would meet a wrong key with silence, so
 * this also tries the key on a node, and says what is wrong.
 */
public final class Lock {
  public static final String ALLOW_VERBS = "remora.verbs.allow-unencrypted";

  private static final String ARTERY = "pekko.remote.artery.";

  /** What a TLS handshake has found at an address. */
  private enum Found {
    SAME_KEY,
    OTHER_KEY,
    NO_TLS,
    SILENCE
  }

  private final @Nullable ClusterKey key;

  /** Whether the user's own settings turn TLS on. */
  private final boolean ownTls;

  private Lock(@Nullable ClusterKey key, boolean ownTls) {
    this.key = key;
    this.ownTls = ownTls;
  }

  /**
   * Throws unless only those who have a key can get into such a node, or it is meant to be open.
   */
  public static Lock ofNode(EndpointSettings settings, Config config, HostPort bound) {
    if (settings.key().isPresent()) {
      return new Lock(ClusterKey.read(settings.key().get()), false);
    }
    if (settings.open()
        || (usesTls(config)
            && config.getBoolean(ARTERY + "ssl.config-ssl-engine.require-mutual-authentication"))) {
      return new Lock(null, usesTls(config));
    }
    if (!HostPort.resolve(bound.host()).isLoopbackAddress()) {
      throw new Problem(
          Problem.Kind.LOCKED,
          "anyone who reaches %s could read and replace every buffer; run `remora keygen cluster.key` once, and then `remora node --key cluster.key ...` on each machine, or give --open on a network that you trust"
              .formatted(bound));
    }
    Path own = settings.loopbackKey();
    try {
      Files.createDirectories(own.toAbsolutePath().getParent());
    } catch (IOException e) {
      throw new Problem(
          Problem.Kind.FILE,
          Problem.ofFile("make the folder of this user's key", own, e).getMessage()
              + "; give --key FILE");
    }
    ClusterKey.generate(own);
    return new Lock(ClusterKey.read(own), false);
  }

  /** A client that is given no key tries its user's own. */
  public static Lock ofClient(EndpointSettings settings, Config config, HostPort node) {
    if (settings.key().isPresent() || settings.open() || usesTls(config)) {
      var lock = new Lock(settings.key().map(ClusterKey::read).orElse(null), usesTls(config));
      lock.checkAgainst(node, settings.answerTimeout());
      return lock;
    }
    ClusterKey own =
        Files.isReadable(settings.loopbackKey()) ? ClusterKey.read(settings.loopbackKey()) : null;
    return switch (tryOn(node, own, settings.silenceTimeout())) {
      case SAME_KEY -> new Lock(own, false);
      case NO_TLS -> throw unproven(node);
      case OTHER_KEY -> throw locked(node);
      case SILENCE ->
          throw new Problem(
              Problem.Kind.NO_NODE, "something listens at " + node + ", but does not answer");
    };
  }

  /** Throws if that node answers, and would not let in a holder of this lock. */
  public void checkAgainst(HostPort node, Duration patience) {
    if (key == null && ownTls) {
      return;
    }
    Found found = tryOn(node, key, patience);
    if (found == Found.OTHER_KEY) {
      throw key == null
          ? locked(node)
          : new Problem(
              Problem.Kind.LOCKED,
              "the node %s has another key than %s; give the same file as that node's --key"
                  .formatted(node, key));
    }
    if (found == Found.NO_TLS && key != null) {
      throw unproven(node);
    }
  }

  /** Adds the key to an actor system's settings. Naming verbs as the transport allows it. */
  public Config applyTo(Config config) {
    if (key == null) {
      return config;
    }
    Config locked = key.config().withFallback(config);
    return config.getString("remora.transport").strip().equalsIgnoreCase("verbs")
        ? locked.withValue(ALLOW_VERBS, ConfigValueFactory.fromAnyRef(true))
        : locked;
  }

  /** Whether a node with these settings would use verbs, if only that could be encrypted. */
  public static boolean leavesOutVerbs(Config config) {
    return usesTls(config)
        && !config.getBoolean(ALLOW_VERBS)
        && config.getString("remora.transport").strip().equalsIgnoreCase("auto");
  }

  private static boolean usesTls(Config config) {
    return config.getString(ARTERY + "transport").equalsIgnoreCase("tls-tcp");
  }

  private static Problem locked(HostPort node) {
    return new Problem(
        Problem.Kind.LOCKED,
        "the node %s is locked; give its key with --key FILE or REMORA_KEY (a node on loopback that was given none lets in only its own user)"
            .formatted(node));
  }

  private static Problem unproven(HostPort node) {
    return new Problem(
        Problem.Kind.LOCKED,
        "what listens at %s has no key, so it cannot prove who it is; give --open in place of a key if it is a node that you trust"
            .formatted(node));
  }

  /** A node that is just stopping also breaks a handshake off, but not a second one. */
  private static Found tryOn(HostPort node, @Nullable ClusterKey key, Duration patience) {
    Found first = shakeHands(node, key, patience);
    return first == Found.NO_TLS ? shakeHands(node, key, patience) : first;
  }

  private static Found shakeHands(HostPort node, @Nullable ClusterKey key, Duration patience) {
    try (Socket socket = node.connect(patience)) {
      socket.setSoTimeout((int) patience.toMillis());
      SSLContext context = key == null ? SSLContext.getDefault() : key.context();
      try (var tls =
          (SSLSocket) context.getSocketFactory().createSocket(socket, null, node.port(), true)) {
        tls.startHandshake();
        return key == null ? Found.OTHER_KEY : Found.SAME_KEY;
      } catch (SocketTimeoutException e) {
        return Found.SILENCE;
      } catch (IOException e) {
        // Plain remoting closes a connection that does not begin as it expects.
        return e.getCause() instanceof CertificateException ? Found.OTHER_KEY : Found.NO_TLS;
      }
    } catch (IOException | Problem e) {
      return Found.SILENCE;
    } catch (GeneralSecurityException e) {
      throw new RunFailure("this Java cannot use TLS: " + e.getMessage(), e);
    }
  }
}
