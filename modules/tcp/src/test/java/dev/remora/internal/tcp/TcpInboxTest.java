package dev.remora.internal.tcp;

import dev.remora.internal.tcp.io.Tls;

class TcpInboxTest extends SocketChannelContract {
  @Override
  Tls tls() {
    return null;
  }
}
