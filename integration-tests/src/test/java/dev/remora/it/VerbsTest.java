package dev.remora.it;

import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

/** The contracts, over a verbs device. */
@Tag("verbs")
class VerbsTest {
  @Nested
  class Cluster extends ClusterContract {
    Cluster() {
      super("verbs");
    }
  }

  @Nested
  class Lifetimes extends LifetimeContract {
    Lifetimes() {
      super("verbs");
    }
  }

  @Nested
  @Tag("long")
  class Peers extends PeerContract {
    Peers() {
      super("verbs");
    }
  }

  @Nested
  class Handshake extends HandshakeContract {
    Handshake() {
      super("verbs");
    }
  }

  @Nested
  class Operations extends OperationContract {
    Operations() {
      super("verbs");
    }
  }

  @Nested
  class Inboxes extends InboxesContract {
    Inboxes() {
      super("verbs");
    }
  }

  @Nested
  class Broadcasts extends BroadcastContract {
    Broadcasts() {
      super("verbs");
    }
  }
}
