package dev.remora.internal.tcp;

import dev.remora.internal.tcp.connect.TcpSettings;
import dev.remora.internal.tcp.io.Tls;
import dev.remora.internal.transport.TestKeys;
import dev.remora.internal.transport.TestNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.time.Duration;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLSession;
import javax.net.ssl.TrustManagerFactory;

/** Settings for devices on loopback. */
final class Loopback {
  static final int MAX_UNPROVEN = 4;

  private static TestKeys sharedKeys;
  private static Tls sharedTls;

  private Loopback() {}

  static TcpSettings settings(Tls tls) {
    return settings("127.0.0.1", Duration.ofMinutes(1), tls);
  }

  static TcpSettings settings(String host, Duration handshakeTimeout, Tls tls) {
    return new TcpSettings(
        host, 0, host, 0, handshakeTimeout, MAX_UNPROVEN, 4 << 20, Duration.ZERO, tls);
  }

  /** One key for all tests, because making one takes a JVM. */
  static synchronized TestKeys sharedKeys() {
    if (sharedKeys == null) {
      try {
        Path folder = Files.createTempDirectory("remora-keys");
        folder.toFile().deleteOnExit();
        sharedKeys = TestKeys.create(folder);
        sharedKeys.store().toFile().deleteOnExit();
        sharedTls = tls(sharedKeys, null);
      } catch (IOException | GeneralSecurityException e) {
        throw new AssertionError(e);
      }
    }
    return sharedKeys;
  }

  static synchronized Tls sharedTls() {
    sharedKeys();
    return sharedTls;
  }

  static TestNode node(TcpSettings settings) {
    return new TestNode(grants -> TcpDevice.open(settings, grants));
  }

  /**
   * Mutual TLS; {@code objection} is what the check of a finished handshake throws, if anything.
   */
  static Tls tls(TestKeys keys, String objection) throws IOException, GeneralSecurityException {
    char[] password = TestKeys.PASSWORD.toCharArray();
    KeyStore store = KeyStore.getInstance(keys.store().toFile(), password);
    var own = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    own.init(store, password);
    var trusted = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trusted.init(store);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(own.getKeyManagers(), trusted.getTrustManagers(), null);
    return new Tls() {
      @Override
      public String ownName() {
        return "test";
      }

      @Override
      public SSLEngine newEngine(boolean asClient, String host, int port) {
        SSLEngine engine = context.createSSLEngine(host, port);
        engine.setUseClientMode(asClient);
        engine.setNeedClientAuth(true);
        return engine;
      }

      @Override
      public void verify(boolean asClient, String host, SSLSession session) throws IOException {
        if (objection != null) {
          throw new IOException(objection);
        }
      }
    };
  }
}
