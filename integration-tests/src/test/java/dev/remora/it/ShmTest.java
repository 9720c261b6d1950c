package dev.remora.it;

import org.junit.jupiter.api.Nested;

/** The contracts, over shared memory. */
class ShmTest {
  @Nested
  class Cluster extends ClusterContract {
    Cluster() {
      super("shm");
    }
  }

  @Nested
  class Lifetimes extends LifetimeContract {
    Lifetimes() {
      super("shm");
    }
  }

  @Nested
  class Peers extends PeerContract {
    Peers() {
      super("shm");
    }
  }

  @Nested
  class Handshake extends HandshakeContract {
    Handshake() {
      super("shm");
    }
  }

  @Nested
  class Operations extends OperationContract {
    Operations() {
      super("shm");
    }
  }

  @Nested
  class Inboxes extends InboxesContract {
    Inboxes() {
      super("shm");
    }
  }

  @Nested
  class Broadcasts extends BroadcastContract {
    Broadcasts() {
      super("shm");
    }
  }
}
