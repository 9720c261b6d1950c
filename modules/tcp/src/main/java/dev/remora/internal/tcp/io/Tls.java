package dev.remora.internal.tcp.io;

import java.io.IOException;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLSession;

/**
 * Where a device gets its keys and its rules of trust. {@code host} is always the target's name.
 */
public interface Tls {
  /** The host name in this node's certificate, which may not be the one that peers connect to. */
  String ownName();

  SSLEngine newEngine(boolean asClient, String host, int port);

  /** Checks a session whose handshake is complete, and throws to refuse it. */
  void verify(boolean asClient, String host, SSLSession session) throws IOException;
}
