package dev.remora.remoting;

import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

/** The contracts, over shm. */
class ShmTest {
  @Nested
  class Basics extends BasicContract {
    Basics() {
      super("shm");
    }
  }

  @Nested
  class Application extends ApplicationContract {
    Application() {
      super("shm");
    }
  }

  @Nested
  class Guarantees extends GuaranteesContract {
    Guarantees() {
      super("shm");
    }
  }

  @Nested
  class Limits extends LimitsContract {
    Limits() {
      super("shm");
    }
  }

  @Nested
  class Opening extends OpeningContract {
    Opening() {
      super("shm");
    }
  }

  @Nested
  @Tag("slow")
  class Departures extends DepartureContract {
    Departures() {
      super("shm");
    }
  }
}
