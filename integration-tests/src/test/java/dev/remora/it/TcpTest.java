package dev.remora.it;

import org.junit.jupiter.api.Nested;

/** The contracts, over TCP. */
class TcpTest {
  @Nested
  class Cluster extends ClusterContract {
    Cluster() {
      super("tcp");
    }
  }

  @Nested
  class Lifetimes extends LifetimeContract {
    Lifetimes() {
      super("tcp");
    }
  }

  @Nested
  class Peers extends PeerContract {
    Peers() {
      super("tcp");
    }
  }

  @Nested
  class Handshake extends HandshakeContract {
    Handshake() {
      super("tcp");
    }
  }

  @Nested
  class Operations extends OperationContract {
    Operations() {
      super("tcp");
    }
  }

  @Nested
  class Inboxes extends InboxesContract {
    Inboxes() {
      super("tcp");
    }
  }

  @Nested
  class Broadcasts extends BroadcastContract {
    Broadcasts() {
      super("tcp");
    }
  }
}
