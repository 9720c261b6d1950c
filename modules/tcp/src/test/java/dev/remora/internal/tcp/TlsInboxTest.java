package dev.remora.internal.tcp;

import dev.remora.internal.tcp.io.Tls;

class TlsInboxTest extends SocketChannelContract {
  @Override
  Tls tls() {
    return Loopback.sharedTls();
  }
}
